// What real engines put in their snapshots.
#include "core/base/Text.h"
#include "core/ir/Types.h"
#include "tests/unit/Workbench.h"

#include <set>

namespace stepwell {
namespace {

using Snapshots = Workbench;

TEST_F(Snapshots, ModulesThatDifferOnlyInAWeightPrintDifferently) {
  // The two weights differ in their last element alone.
  auto module = [](int last) {
    return R"(func.func @main() -> tensor<20xi32> {
      %0 = arith.constant dense<[1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8,9,1,)" +
           std::to_string(last) + R"(]> : tensor<20xi32>
      return %0 : tensor<20xi32>
    })";
  };
  EXPECT_NE(openText(module(2))->snapshot->text(), openText(module(3))->snapshot->text());
}

TEST_F(Snapshots, WeightsPrintAsHandles) {
  const std::string text = openSample("dense")->snapshot->text();
  EXPECT_NE(text.find("dense_resource<w_"), std::string::npos);
  EXPECT_EQ(text.find("dense<[["), std::string::npos);
}

TEST_F(Snapshots, TheImportHasIslandsAndLiftedVariablesAndSaysNothing) {
  const StepPtr root = openSample("dense");
  EXPECT_FALSE(opsNamed(*root, "tf_executor.island").empty());
  EXPECT_EQ(opsNamed(*root, "tf_saved_model.global_tensor").size(), 2U);
  EXPECT_TRUE(root->diagnostics.empty());
}

TEST_F(Snapshots, LineageAndLayersLeadFromLoopsBackToTheModel) {
  const StepPtr root = openSample("dense");
  const Plan plan = must(planRequest(workspace, {.preset = "to-affine"}));
  StepPtr step = must(workspace.run(root, plan.pipeline)).back().step;
  ASSERT_EQ(step->engine, upstreamEngine);
  const std::vector<uint32_t> products = opsNamed(*step, "arith.mulf");
  ASSERT_EQ(products.size(), 1U);
  EXPECT_EQ(originOf(*step->snapshot, products[0]), "dense/MatMul");

  std::set<uint32_t> ops{products[0]};
  for (; step->parent; step = step->parent)
    if (step->status == StepStatus::Changed)
      for (uint32_t op : std::exchange(ops, {})) {
        const auto from = opAt(*step->snapshot, op).from();
        ops.insert(from.begin(), from.end());
      }
  EXPECT_EQ(ops, std::set{opsNamed(*root, "tf.MatMul").at(0)});
}

TEST_F(Snapshots, FlagsAndLinesAreRightAtEveryStepOfBothEngines) {
  const std::set<std::string> constants{"tf.Const",      "mhlo.constant",  "stablehlo.constant",
                                        "chlo.constant", "arith.constant", "llvm.mlir.constant"};
  const std::set<std::string> terminators{"func.return",   "tf_executor.fetch", "tf_executor.yield",
                                          "tf.Yield",      "mhlo.return",       "stablehlo.return",
                                          "linalg.yield",  "scf.yield",         "affine.yield",
                                          "scf.condition", "llvm.return",       "llvm.br"};
  const std::set<std::string> plain{"tf.MatMul",  "mhlo.add",  "mhlo.while",    "func.func",
                                    "arith.addf", "llvm.load", "linalg.generic"};
  const StepPtr root = openSample("lstm");
  std::set<std::string> wrong, seen;
  for (const auto &[step, entry] :
       must(workspace.run(root, must(planRequest(workspace, {})).pipeline))) {
    const SnapshotPtr held = step->snapshot;
    const proto::Snapshot &snapshot = *held;
    const std::vector<std::string> lines = split(snapshot.text(), '\n');
    for (uint32_t index = 1; index < opCount(snapshot); ++index) {
      const proto::Op &op = opAt(snapshot, index);
      const std::string &name = opName(snapshot, index);
      if (!constants.contains(name) && !terminators.contains(name) && !plain.contains(name))
        continue;
      const std::string place = step->engine + " " + name;
      seen.insert(place);
      if (op.constant() != constants.contains(name) ||
          op.terminator() != terminators.contains(name))
        wrong.insert("flags of " + place);
      if (!op.implicit() &&
          lines.at(op.first_line()).find(name.substr(name.find('.') + 1)) == std::string::npos)
        wrong.insert("line of " + place);
    }
  }
  EXPECT_EQ(wrong, std::set<std::string>{});
  for (const char *place : {"tensorflow tf.Const", "tensorflow mhlo.return", "upstream mhlo.return",
                            "upstream arith.constant", "upstream llvm.br"})
    EXPECT_TRUE(seen.contains(place)) << place;
}

TEST_F(Snapshots, ADiagnosticPointsAtItsOp) {
  const StepPtr root = openText(R"(func.func @main(%a: tensor<4xf32>) -> tensor<*xf32> {
    %0 = tosa.abs %a : (tensor<4xf32>) -> tensor<4xf32>
    %1 = tosa.sub %0, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<*xf32> loc("head/minus")
    return %1 : tensor<*xf32>
  })");
  const StepPtr step = lastStep(root, "tosa-to-linalg");
  ASSERT_EQ(step->status, StepStatus::Failed);
  EXPECT_EQ(step->snapshot, root->snapshot);
  const proto::Diagnostic &error = step->diagnostics.at(0);
  EXPECT_EQ(error.layer(), "head/minus");
  ASSERT_EQ(error.ops_size(), 1);
  EXPECT_EQ(opName(*root->snapshot, error.ops(0)), "tosa.sub");
}

TEST_F(Workbench, TheEngineTakesTypesApart) {
  const StepPtr root = openText("func.func @main(%a: memref<?x3xvector<[4]xf32>, 1>, "
                                "%b: tensor<*xi8>, %c: index) { return }");
  const SnapshotPtr snapshot = root->snapshot;
  const TypeParts buffer = partsOf(*snapshot, 0), unranked = partsOf(*snapshot, 1);
  EXPECT_TRUE(buffer.memref);
  EXPECT_EQ(buffer.shape, (std::vector<int64_t>{-1, 3}));
  EXPECT_EQ(partsOfPrinted(*snapshot, buffer.element).shape, std::vector<int64_t>{4});
  EXPECT_TRUE(unranked.tensor && !unranked.ranked);
  EXPECT_EQ(unranked.element, "i8");
  EXPECT_EQ(partsOf(*snapshot, 2).element, "index");
}

} // namespace
} // namespace stepwell
