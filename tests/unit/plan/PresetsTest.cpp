// The presets as data, and as they run on the samples.
#include "core/pipeline/Presets.h"
#include "tests/unit/Workbench.h"

namespace stepwell {
namespace {

using Presets = Workbench;

TEST_F(Presets, EveryStepHasAReasonAndIsOneRealPass) {
  ASSERT_FALSE(pipelineData().stages().empty());
  for (const proto::Stage &stage : pipelineData().stages())
    for (const proto::PresetStep &step : stage.steps()) {
      SCOPED_TRACE(stage.name() + ": " + step.pass());
      EXPECT_GT(step.why().size(), 20U);
      EXPECT_TRUE(step.why().ends_with('.'));
      EXPECT_EQ(passes(step.pass()).size(), 1U);
    }
}

TEST_F(Presets, EveryNamedPipelineLeavesItsEngineAlive) {
  const StepPtr empty = openText("module {}");
  size_t count = 0;
  for (const proto::PassInfo &pass : must(workspace.catalogue())->passes()) {
    if (!pass.pipeline())
      continue;
    SCOPED_TRACE(pass.name());
    ++count;
    const Pipeline expanded = passes(pass.name());
    // One that stays whole is parsed anew when it runs.
    if (expanded.size() == 1)
      EXPECT_NE(lastStep(empty, pass.name())->status, StepStatus::Crashed);
  }
  EXPECT_GT(count, 10U);
  EXPECT_EQ(toText(passes("tf-layout-optimization{force-data-format=NHWC}").at(0)),
            "func.func(tf-layout-assignment{force-data-format=NHWC})");
}

TEST_F(Presets, NameOnlyRealStagesAndTargets) {
  for (const proto::Preset &preset : pipelineData().presets()) {
    EXPECT_TRUE(findTarget(preset.target())) << preset.name();
    for (const std::string &stage : preset.stages())
      EXPECT_TRUE(findStage(stage)) << stage;
  }
}

TEST_F(Presets, TheBridgeAndTheConverterAreTensorFlowsOwnPipelines) {
  // The engine prints a pipeline with every option, so equal passes print alike.
  auto spelledOut = [&](const std::string &pipeline) {
    auto engine = must(workspace.engines().resident(tensorflowEngine));
    return must(engine->expand(pipeline, {}));
  };
  auto expectSame = [&](const auto &stages, const std::string &pipeline) {
    Pipeline ours;
    for (const std::string &stage : stages)
      for (const proto::PresetStep &step : must(findStage(stage))->steps())
        // The converter freezes assets only if it is told of a SavedModel's folder.
        if (!step.pass().starts_with("stepwell-") && !step.pass().ends_with("freeze-assets"))
          ours.push_back(passes(step.pass()).at(0));
    const Pipeline expanded = passes(pipeline);
    ASSERT_EQ(ours.size(), expanded.size());
    for (size_t i = 0; i < ours.size(); ++i)
      EXPECT_EQ(spelledOut(toText(ours[i])), spelledOut(toText(expanded[i]))) << i;
  };
  expectSame(std::vector<std::string>{"tf-to-hlo"}, "tf-to-hlo-pipeline");
  expectSame(must(findPreset("to-tflite"))->stages(), "tf-to-tfl-pipeline");
}

TEST_F(Presets, SteppingGivesTheSameIrAsOneRunOfAPassManager) {
  for (const char *sample : {"dense", "convnet", "lstm", "matmul.mlir"}) {
    SCOPED_TRACE(sample);
    StepPtr start = openSample(sample);
    const Plan plan = must(planRequest(workspace, {.preset = "to-llvm"}));
    const std::vector<PipelineStep> steps = must(workspace.run(start, plan.pipeline));
    ASSERT_TRUE(steps.back().step->succeeded());

    Pipeline stretch;
    for (size_t i = 0; i < steps.size(); ++i) {
      const StepPtr &step = steps[i].step;
      if (step->kind == StepKind::Handoff) {
        start = step;
        continue;
      }
      stretch.push_back(step->pass);
      if (i + 1 < steps.size() && steps[i + 1].step->kind == StepKind::Pass)
        continue;
      const ModuleRef module = must(workspace.locate(start));
      const ModuleAnswer atOnce = must(module.engine->run(
          module.module, toText(std::exchange(stretch, {})), false, Detail::Snapshot, {}));
      EXPECT_EQ(atOnce.snapshot->text(), step->snapshot->text());
    }
  }
}

} // namespace
} // namespace stepwell
