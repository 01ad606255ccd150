// Edits as steps, the test for the same failure, and the limits of a reduction.
#include "core/explain/reduce/Reduce.h"
#include "core/base/Text.h"
#include "core/explain/reduce/Reductions.h"
#include "core/export/Export.h"
#include "core/export/Redaction.h"
#include "core/pipeline/Presets.h"
#include "tests/unit/Workbench.h"

namespace stepwell {
namespace {

proto::Edit replacing(const Step &step, std::string_view from, std::string_view to) {
  proto::Edit edit;
  edit.set_text(step.snapshot->text());
  replaceAll(*edit.mutable_text(), from, to);
  return edit;
}

using Edits = Workbench;

TEST_F(Edits, EditedTextKeepsItsWeightsEvenAfterARestart) {
  auto exported = [&](const StepPtr &step) {
    OutputFiles outputs;
    must(exportModule(workspace, step, modelPath, ModuleEncoding::Text, outputs));
    must(outputs.commit());
    return must(readFile(modelPath));
  };
  const StepPtr root = openSample("dense");
  std::string expected = exported(root);
  replaceAll(expected, "tf.Relu", "tf.Tanh");
  const StepPtr edited = must(workspace.edit(root, replacing(*root, "tf.Relu", "tf.Tanh")));
  EXPECT_EQ(edited->status, StepStatus::Changed);
  EXPECT_EQ(exported(edited), expected);
  workspace.engines().recycle(0);
  EXPECT_EQ(exported(edited), expected);
  EXPECT_EQ(opsNamed(*lastStep(edited, "tf-executor-island-coarsening"), "tf.Tanh").size(), 1U);
}

TEST_F(Edits, BadTextIsAStepThatFailedAtItsLine) {
  const StepPtr root = openSample("matmul.mlir");
  const StepPtr edited =
      must(workspace.edit(root, replacing(*root, "tensor.empty", "tensor.void")));
  EXPECT_EQ(edited->status, StepStatus::Failed);
  EXPECT_TRUE(firstError(*edited).starts_with("edit:4:")) << firstError(*edited);
}

TEST_F(Edits, AStepThatChangesOnlyAWeightIsAChange) {
  const StepPtr root = openText(R"(func.func @main() -> (tensor<17xi32>, tensor<17xi32>) {
    %a = arith.constant dense<[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8]> : tensor<17xi32>
    %b = arith.constant dense<[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,9]> : tensor<17xi32>
    return %a, %b : tensor<17xi32>, tensor<17xi32>
  })");
  auto handle = [&](uint32_t op) { return attributeOf(*root->snapshot, op, "value"); };
  EXPECT_EQ(must(workspace.edit(root, replacing(*root, handle(2), handle(3))))->status,
            StepStatus::Changed);
  EXPECT_EQ(must(workspace.edit(root, replacing(*root, handle(2), handle(2))))->status,
            StepStatus::Unchanged);
}

TEST_F(Edits, BlankingTakesEveryKindOfWeightAndLeavesShapes) {
  const StepPtr root = openText(R"(func.func @main() {
    %a = arith.constant dense<[0.77, 0.77]> : tensor<2xf16>
    %b = arith.constant 0.77 : f64
    %c = arith.constant dense<[77, 7]> : tensor<2xi8>
    %d = arith.constant dense<(0.77, 0.77)> : tensor<complex<f64>>
    %e = arith.constant dense_resource<blob77> : tensor<1xi32>
    %f = arith.constant dense<[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,77]> : tensor<17xi64>
    %shape = arith.constant dense<[3, 4]> : tensor<2xi64>
    return
  }
  {-# dialect_resources: { builtin: { blob77: "0x040000004D000000" } } #-})");
  const StepPtr blank = must(workspace.edit(root, blankAllWeights(*root->snapshot)));
  const std::string text = blank->snapshot->text();
  for (const char *secret : {"77", "7.7", "7.69", "dense_resource"})
    EXPECT_EQ(text.find(secret), std::string::npos) << text;
  EXPECT_NE(text.find("[3, 4]"), std::string::npos);
}

/// For a crash, the texts are the sites at which it happened.
bool alike(const std::string &first, const std::string &second,
           StepStatus status = StepStatus::Failed) {
  auto step = [&](const std::string &text) {
    Step made{.pass = {.name = "convert"}, .status = status};
    proto::Diagnostic &error = made.diagnostics.emplace_back();
    error.set_message(status == StepStatus::Crashed ? "It crashed in " + text : text);
    if (status == StepStatus::Crashed)
      error.mutable_location()->set_file(text);
    return made;
  };
  return failsAlike(must(failureAt(step(first), nullptr, "")), step(second), nullptr);
}

TEST(SameFailure, IgnoresSizesCountsAndPlacesButNothingElse) {
  EXPECT_TRUE(alike("operand #3 got tensor<8x?x4xf32>", "operand #0 got tensor<1x?x1xf32>"));
  EXPECT_TRUE(alike("type (tensor<2xf32>, tensor<3xf32>)", "type (tensor<1xf32>)"));
  EXPECT_TRUE(alike("%arg7 at loc(callsite(\"a\" at \"b\")) is bad", "%0 at loc(unknown) is bad"));
  EXPECT_FALSE(alike("cannot legalize 'tf.Conv2D'", "cannot legalize 'tf.Conv3D'"));
  EXPECT_FALSE(alike("got tensor<?xf32>", "got tensor<*xf32>"));
  EXPECT_FALSE(alike("got tensor<4xf32>", "got tensor<4xf16>"));
  EXPECT_TRUE(alike("lib.so+0x10", "lib.so+0x10", StepStatus::Crashed));
  EXPECT_FALSE(alike("lib.so+0x10", "lib.so+0x20", StepStatus::Crashed));
}

class Reducing : public Workbench {
protected:
  Scenario scenario{openSample("matmul.mlir"), passes("cse"), must(findTarget("affine"))};
};

TEST_F(Reducing, CanBeCancelledAndLeavesTheWorkspaceWhole) {
  const Cancellation cancel;
  const auto reduced = reduce(workspace, scenario, {}, cancel, [&](const ReduceProgress &progress) {
    if (progress.trials > 0)
      cancel.cancel();
  });
  ASSERT_FALSE(reduced);
  EXPECT_EQ(reduced.error().kind, Error::Kind::Cancelled);
  EXPECT_EQ(lastStep(scenario.from, "linalg-generalize-named-ops")->status, StepStatus::Changed);
}

TEST_F(Reducing, GivesWhatItHasWhenTheTimeIsUpButNoWeights) {
  scenario.from = openSample("dense");
  ASSERT_NE(scenario.from->snapshot->text().find("dense_resource<"), std::string::npos);
  const Reduced reduced = must(reduce(workspace, scenario, {.seconds = 0}));
  const SnapshotPtr resultHeld = reduced.scenario.from->snapshot;
  const proto::Snapshot &result = *resultHeld;
  EXPECT_EQ(opCount(result), opCount(*scenario.from->snapshot));
  EXPECT_EQ(result.text().find("dense_resource<"), std::string::npos);
  EXPECT_NE(reduced.notes.at(0).find("time limit"), std::string::npos);
}

} // namespace
} // namespace stepwell
