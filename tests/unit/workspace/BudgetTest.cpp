// What steps cost: snapshots on demand, and modules and snapshots under their budgets.
#include "tests/unit/Workbench.h"

#include <format>

namespace stepwell {
namespace {

Environment withLimits(std::string_view limits) {
  Environment environment;
  must(environment.limits.set(limits));
  return environment;
}

constexpr std::string_view chain = R"(
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %w = arith.constant dense_resource<blob> : tensor<4xf32>
    %a = arith.addf %x, %w : tensor<4xf32>
    %b = arith.addf %x, %w : tensor<4xf32>
    %c = arith.mulf %a, %b : tensor<4xf32>
    return %c : tensor<4xf32>
  }
  {-# dialect_resources: {builtin: {blob: "0x040000000000803F0000004000004040000080C0"}} #-})";

constexpr std::string_view lowering =
    "cse,symbol-dce,convert-elementwise-to-linalg,linalg-fuse-elementwise-ops,"
    "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,convert-scf-to-cf";

class Budget : public Workbench {
protected:
  /// The import and the steps of the lowering.
  std::vector<StepPtr> lower(Workspace &in, Detail detail) {
    std::vector<StepPtr> steps{must(in.open(modelPath, {}, {}, detail))->root};
    for (const PipelineStep &done : must(in.run(steps[0], pipeline, {}, {}, detail)))
      steps.push_back(done.step);
    return steps;
  }

  void expectAsUsual(const std::vector<StepPtr> &steps) {
    ASSERT_EQ(steps.size(), usual.size());
    for (size_t at = 0; at < steps.size(); ++at) {
      EXPECT_EQ(steps[at]->status, usual[at]->status) << at;
      EXPECT_EQ(steps[at]->snapshot->SerializeAsString(), usual[at]->snapshot->SerializeAsString())
          << at;
      EXPECT_EQ(steps[at]->diff != nullptr, usual[at]->diff != nullptr) << at;
    }
  }

  Done written = must(writeFile(modelPath, chain));
  Pipeline pipeline = passes(lowering);
  std::vector<StepPtr> usual = lower(workspace, Detail::Snapshot);
};

TEST_F(Budget, OnlyTheEngineThatIsNeededStarts) {
  EXPECT_TRUE(usual.back()->succeeded());
  EXPECT_TRUE(workspace.engines().running(upstreamEngine));
  EXPECT_FALSE(workspace.engines().running(tensorflowEngine));
}

TEST_F(Budget, APassThatTouchesNothingKeepsNoModule) {
  ASSERT_EQ(usual[2]->status, StepStatus::Unchanged);
  EXPECT_EQ(must(workspace.locate(usual[2])).module, must(workspace.locate(usual[1])).module);
}

TEST_F(Budget, SnapshotsThatWereLeftOutCanBeFetched) {
  Workspace lazy;
  const std::vector<StepPtr> steps = lower(lazy, Detail::Summary);
  for (size_t at = 0; at < steps.size(); ++at) {
    EXPECT_FALSE(steps[at]->snapshot);
    EXPECT_EQ(steps[at]->summary.op_count(), opCount(*usual[at]->snapshot));
  }
  must(lazy.fetchSnapshots(steps.back()));
  expectAsUsual(steps);
}

TEST_F(Budget, AnEvictedModuleIsReplayed) {
  Workspace tight(withLimits("module-cache=16KB"));
  const StepPtr root = must(tight.open(modelPath, {}))->root;
  const StepPtr first = must(tight.run(root, {pipeline[0]})).back().step;
  const ModuleRef before = must(tight.locate(first));
  must(tight.run(root, pipeline));
  EXPECT_FALSE(before.engine->snapshot(before.module, {}));

  const ModuleRef after = must(tight.locate(first));
  EXPECT_EQ(after.engine, before.engine);
  EXPECT_EQ(must(after.engine->snapshot(after.module, {}))->text(), first->snapshot->text());
}

TEST_F(Budget, AModuleBeyondTheBudgetIsChangedInPlaceAndReplayedFromItsFile) {
  Workspace tight(withLimits("module-cache=1B"));
  const std::vector<StepPtr> steps = lower(tight, Detail::Summary);
  must(tight.fetchSnapshots(steps.back()));
  expectAsUsual(steps);

  must(writeFile(modelPath, "func.func @main() { return }"));
  const Result<ModuleRef> located = tight.locate(steps[1]);
  ASSERT_FALSE(located);
  EXPECT_NE(located.error().message.find("changed on disk"), std::string::npos);
}

TEST_F(Budget, AnEvictedSnapshotComesBackWithoutAnEngine) {
  std::vector<StepPtr> steps;
  std::weak_ptr<const proto::Snapshot> imported;
  {
    Workspace tight(withLimits("snapshot-cache=1B"));
    steps = {must(tight.open(modelPath, {}))->root};
    imported = SnapshotPtr(steps[0]->snapshot);
    for (const PipelineStep &done : must(tight.run(steps[0], pipeline)))
      steps.push_back(done.step);
  }
  EXPECT_TRUE(imported.expired());
  expectAsUsual(steps);
}

TEST_F(Workbench, AReplayNoticesAChangedWeight) {
  auto model = [](int last) {
    return std::format("func.func @main() -> tensor<17xi8> {{\n"
                       "  %w = arith.constant dense<\"0x{:034}\"> : tensor<17xi8>\n"
                       "  return %w : tensor<17xi8>\n}}",
                       last);
  };
  const StepPtr root = openText(model(1));
  workspace.engines().recycle(0);
  EXPECT_TRUE(workspace.locate(root));
  must(writeFile(modelPath, model(2)));
  workspace.engines().recycle(0);
  EXPECT_FALSE(workspace.locate(root));
}

} // namespace
} // namespace stepwell
