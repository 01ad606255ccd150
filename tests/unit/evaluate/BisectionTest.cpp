// A fault that is planted in a random step of a preset is found in that step.
#include "core/evaluate/Validate.h"
#include "core/pipeline/Presets.h"
#include "tests/unit/PlantedFault.h"
#include "tests/unit/Workbench.h"

#include <format>

namespace stepwell {
namespace {

struct Case {
  const char *sample, *preset;
};

class PlantedFaults : public Workbench, public testing::WithParamInterface<Case> {};

TEST_P(PlantedFaults, AreFoundInTheirStep) {
  const StepPtr root = openSample(GetParam().sample);
  const Pipeline pipeline =
      must(planPreset(workspace, *must(findPreset(GetParam().preset)), root)).pipeline;
  const std::vector<PipelineStep> all = must(workspace.run(root, pipeline));
  const std::vector<PipelineStep> steps = changingPasses(all);
  const Validation clean = must(validate(workspace, all.back().step, {}));
  EXPECT_EQ(clean.report.verdict(), "pass") << clean.report.explanation();
  EXPECT_FALSE(clean.report.has_first_wrong());

  // STEPWELL_FAULTS asks for a longer run.
  const char *wanted = std::getenv("STEPWELL_FAULTS");
  const size_t count = wanted ? std::stoul(wanted) : 2;
  size_t found = 0;
  for (uint32_t seed = 0; found < count && seed < 10 * count; ++seed) {
    std::mt19937 random(seed);
    const PipelineStep &after = steps[random() % steps.size()];
    const std::optional<PlantedFault> fault = plantFault(workspace, pipeline, after, random);
    if (!fault)
      continue;
    SCOPED_TRACE(std::format("seed {}, {} on line {} after {}", seed, fault->op, fault->line,
                             after.step->pass.name));
    const Validation validation = must(validate(workspace, fault->last, {}));
    // The op may be dead, or its operand zero.
    if (validation.report.ok())
      continue;
    ++found;
    const proto::FirstWrong &place = validation.report.first_wrong();
    EXPECT_EQ(validation.report.kind(), "wrong-pass") << validation.report.explanation();
    EXPECT_EQ(validation.wrongStep, fault->step) << validation.report.explanation();
    EXPECT_EQ(place.earliest_step(), place.step()) << validation.report.explanation();
    ASSERT_NE(validation.wrongOp, noIndex) << validation.report.explanation();
    // It is the swapped op, a loop around that, or the call of a kernel that holds it.
    const SnapshotPtr snapshot = validation.wrongStep->snapshot;
    bool holds = place.op() == "func.call";
    for (uint32_t op = validation.wrongOp; op < opAt(*snapshot, validation.wrongOp).end(); ++op)
      holds = holds || opName(*snapshot, op) == fault->op;
    EXPECT_TRUE(holds) << validation.report.explanation();
  }
  EXPECT_EQ(found, count);
}

INSTANTIATE_TEST_SUITE_P(Presets, PlantedFaults,
                         testing::Values(Case{"dense", "to-cpu"}, Case{"convnet", "to-stablehlo"},
                                         Case{"attention.onnx", "to-llvm"},
                                         Case{"matmul.mlir", "to-affine"},
                                         Case{"convnet", "to-tflite"}),
                         [](const auto &info) { return std::to_string(info.index); });

} // namespace
} // namespace stepwell
