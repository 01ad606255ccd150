// Cost, against formulas and against itself at other steps of the same model.
#include "core/analysis/cost/Cost.h"

#include "core/ir/TextSnapshot.h"
#include "tests/unit/Workbench.h"

#include <format>
#include <random>

namespace stepwell {
namespace {

using Trust = Figure::Trust;

class CostTest : public Workbench {
protected:
  Cost costOfText(std::string_view mlir) { return costOf(*openText(mlir)->snapshot); }

  /// The steps of to-llvm at which the count is exact, and their counts.
  std::vector<std::pair<std::string, double>> exactMacsDownFrom(const StepPtr &root) {
    std::vector<std::pair<std::string, double>> counts;
    for (const PipelineStep &done :
         must(workspace.run(root, must(planRequest(workspace, {.preset = "to-llvm"})).pipeline)))
      if (const Cost cost = costOf(*done.step->snapshot); cost.total.macs.exact())
        counts.emplace_back(done.step->pass.name, cost.total.macs.value);
      else
        EXPECT_FALSE(cost.notes.empty()) << done.step->pass.name;
    return counts;
  }
};

std::string productInLoop(std::string_view bound) {
  return std::format(R"(
    func.func @main(%a: tensor<3x3xf32>, %n: index) -> tensor<3x3xf32> {{
      %one = arith.constant 1 : index
      %two = arith.constant 2 : index
      %ten = arith.constant 10 : index
      %r = scf.for %i = %one to {} step %two iter_args(%x = %a) -> tensor<3x3xf32> {{
        %y = func.call @square(%x) : (tensor<3x3xf32>) -> tensor<3x3xf32>
        %z = func.call @square(%y) : (tensor<3x3xf32>) -> tensor<3x3xf32>
        scf.yield %z : tensor<3x3xf32>
      }}
      return %r : tensor<3x3xf32>
    }}
    func.func private @square(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {{
      %y = linalg.matmul ins(%x, %x : tensor<3x3xf32>, tensor<3x3xf32>)
                         outs(%x : tensor<3x3xf32>) -> tensor<3x3xf32>
      return %y : tensor<3x3xf32>
    }})",
                     bound);
}

TEST_F(CostTest, AScopeThatHoldsTheWholeModelIsNoLayer) {
  std::string body;
  for (int node = 0; node < 10; ++node)
    body +=
        std::format("%{0} = math.exp %{1} : tensor<4xf32> loc(\"gpu_0/exp{0}\")\n", node + 1, node);
  EXPECT_EQ(costOfText("func.func @main(%0: tensor<4xf32>) -> tensor<4xf32> {\n" + body +
                       "return %10 : tensor<4xf32> }")
                .layers.size(),
            10);
}

TEST_F(CostTest, VectorKernelsGetNoFigureInPlaceOfAWrongOne) {
  const StepPtr root = openText(productInLoop("%ten"));
  const auto steps =
      must(workspace.run(root, must(planRequest(workspace, {.preset = "to-cpu"})).pipeline));
  const auto vectorized =
      std::ranges::find(steps, "stepwell-vectorize-kernels",
                        [](const PipelineStep &done) { return done.step->pass.name; });
  EXPECT_EQ(costOf(*vectorized->step->parent->snapshot).total.macs.value, 5 * 2 * 27);
  EXPECT_EQ(costOf(*vectorized->step->snapshot).total.macs.trust, Trust::Partial);
}

TEST_F(CostTest, SeededConvolutionsCostTheirFormulaInHloLinalgAndLoops) {
  std::mt19937 random(5);
  auto size = [&](int least, int most) { return least + int(random() % (most - least + 1)); };
  for (int round = 0; round < 3; ++round) {
    const int groups = size(1, 3), in = size(2, 3), out = groups * size(2, 3), batch = size(1, 2);
    const int taps = size(2, 3), rows = size(2, 5), columns = size(2, 5);
    const StepPtr root = openText(std::format(
        R"(func.func @main(%x: {0}, %w: {1}) -> {2} {{
             %y = mhlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
               window = {{stride = [1, 1]}}
               {{batch_group_count = 1 : i64, feature_group_count = {3} : i64}} : ({0}, {1}) -> {2}
             return %y : {2}
           }})",
        std::format("tensor<{}x{}x{}x{}xf32>", batch, rows + taps - 1, columns + 1, groups * in),
        std::format("tensor<{}x2x{}x{}xf32>", taps, in, out),
        std::format("tensor<{}x{}x{}x{}xf32>", batch, rows, columns, out), groups));
    const auto counts = exactMacsDownFrom(root);
    EXPECT_GT(counts.size(), 15U);
    for (const auto &[pass, macs] : counts)
      EXPECT_EQ(macs, batch * rows * columns * out * taps * 2 * in) << pass;
  }
}

TEST_F(CostTest, AModelCostsTheSameAtEveryStepThatKnows) {
  for (const char *sample : {"convnet", "lstm"}) {
    const auto counts = exactMacsDownFrom(openSample(sample));
    ASSERT_GT(counts.size(), 40U) << sample;
    EXPECT_GT(counts.front().second, 0);
    for (const auto &[pass, macs] : counts)
      EXPECT_EQ(macs, counts.front().second) << sample << " " << pass;
  }
}

TEST_F(CostTest, AFunctionThatIsNotToBeInlinedIsNoKernel) {
  std::string text = productInLoop("%ten");
  text.insert(text.rfind('{'), R"(attributes {passthrough = ["noinline"]} )");
  EXPECT_EQ(countText(costOfText(text).total.macs), "270");
}

TEST_F(CostTest, AnEinsumMayHaveSpacesAndIsUnknownWithThreeOperands) {
  auto macsOf = [&](std::string_view equation, std::string_view operands, std::string_view types) {
    return costOfText(std::format(
                          R"(func.func @main(%x: tensor<2x3x5xf32>, %w: tensor<3x7xf32>)
                                 -> tensor<2x7x5xf32> {{
                               %y = "onnx.Einsum"({}) {{equation = "{}"}}
                                   : (tensor<2x3x5xf32>, {}) -> tensor<2x7x5xf32>
                               return %y : tensor<2x7x5xf32>
                             }})",
                          operands, equation, types))
        .total.macs;
  };
  EXPECT_EQ(macsOf("b c h, c d -> b d h", "%x, %w", "tensor<3x7xf32>").value, 2 * 7 * 5 * 3);
  EXPECT_FALSE(macsOf("bch,cd,ed->bdh", "%x, %w, %w", "tensor<3x7xf32>, tensor<3x7xf32>").exact());
}

TEST_F(CostTest, AStepThatIsOnlyTextGetsNoFigure) {
  const Cost cost = costOf(snapshotOfText(R"(
    func.func @main(%x: f32, %sum: memref<f32>) {
      affine.for %i = 0 to 4 {
        %old = affine.load %sum[] : memref<f32>
        %product = arith.mulf %x, %x : f32
        %new = arith.addf %old, %product : f32
        affine.store %new, %sum[] : memref<f32>
      }
      return
    })"));
  EXPECT_FALSE(cost.total.macs.known());
  EXPECT_EQ(cost.notes.size(), 1U);
}

TEST_F(CostTest, LoopsAndCallsMultiply) {
  const Cost cost = costOfText(productInLoop("%ten"));
  EXPECT_EQ(cost.total.macs.value, 5 * 2 * 27);
  EXPECT_TRUE(cost.total.macs.exact());
  EXPECT_TRUE(cost.notes.empty());
}

TEST_F(CostTest, ALoopWithoutAConstantBoundCountsOnceAndSaysSo) {
  const Cost cost = costOfText(productInLoop("%n"));
  EXPECT_EQ(countText(cost.total.macs), "≈54");
  ASSERT_EQ(cost.notes.size(), 1U);
  EXPECT_TRUE(cost.notes[0].ends_with("counts once: scf.for.")) << cost.notes[0];
}

TEST_F(CostTest, TilingAndUnrollingKeepTheCount) {
  const StepPtr loops =
      lastStep(openSample("matmul.mlir"), "one-shot-bufferize{bufferize-function-boundaries} "
                                          "convert-linalg-to-affine-loops");
  for (const char *text : {"affine-loop-tile{tile-size=2}", "affine-loop-unroll{unroll-factor=2}",
                           "lower-affine", "affine-loop-tile{tile-size=2} lower-affine"}) {
    const Figure macs = costOf(*lastStep(loops, text)->snapshot).total.macs;
    EXPECT_EQ(macs.value, 4 * 8 * 2) << text;
    EXPECT_TRUE(macs.exact()) << text;
  }
  EXPECT_FALSE(
      costOf(*lastStep(loops, "lower-affine convert-scf-to-cf")->snapshot).total.macs.known());
}

TEST_F(CostTest, DynamicShapesAndUnknownOpsAreNeverExact) {
  auto macs = [&](std::string_view op, std::string_view rows) {
    const Cost cost = costOfText(std::format(
        R"(func.func @main(%a: tensor<{1}x4xf32>, %b: tensor<4x5xf32>) -> tensor<{1}x5xf32> {{
             %c = "{0}"(%a, %b) : (tensor<{1}x4xf32>, tensor<4x5xf32>) -> tensor<{1}x5xf32>
             return %c : tensor<{1}x5xf32>
           }})",
        op, rows));
    EXPECT_EQ(cost.notes.empty(), cost.total.macs.exact());
    return countText(cost.total.macs);
  };
  EXPECT_EQ(macs("tf.BatchMatMulV2", "2x3"), "120");
  EXPECT_EQ(macs("tf.BatchMatMulV2", "?x3"), "≈60");
  EXPECT_EQ(macs("tf.BatchMatMulV2", "2x?"), "unknown");
  EXPECT_EQ(macs("tf.SparseMatMul", "3"), "unknown");
}

TEST_F(CostTest, ActivationsLiveUntilTheirLastUse) {
  const Cost cost = costOfText(R"(
    func.func @main(%x: tensor<5xf32>) -> tensor<5xf16> {
      %w = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0]> : tensor<5xf64>
      %a = arith.extf %x : tensor<5xf32> to tensor<5xf64> loc("first/a")
      %b = arith.mulf %a, %w : tensor<5xf64> loc("second/b")
      %c = arith.addf %a, %b : tensor<5xf64> loc("second/c")
      %d = arith.truncf %c : tensor<5xf64> to tensor<5xf16> loc("third/d")
      return %d : tensor<5xf16>
    })");
  ASSERT_EQ(cost.layers.size(), 3U);
  EXPECT_EQ(cost.layers[0].cost.activationBytes.value, 20 + 40);
  EXPECT_EQ(cost.layers[1].cost.activationBytes.value, 20 + 3 * 40);
  EXPECT_EQ(cost.layers[2].cost.activationBytes.value, 20 + 40 + 10);
  EXPECT_EQ(cost.layers[1].name, "second");
  EXPECT_EQ(cost.layers[1].cost.weightBytes.value, 40);
  EXPECT_EQ(cost.total.activationBytes.value, 140);
  EXPECT_TRUE(cost.total.macs.none());
}

TEST_F(CostTest, QuantizedWeightsCountAsTheyAreStored) {
  const Cost cost = costOfText(R"(
    !q = tensor<2x3x!quant.uniform<u8<1:255>:f32, 0.5:152>>
    func.func @main(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
      %w = "tfl.pseudo_qconst"() <{qtype = !q,
          value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>}> : () -> !q
      %f = "tfl.dequantize"(%w) : (!q) -> tensor<2x3xf32>
      %y = "tfl.batch_matmul"(%x, %f) <{adj_x = false, adj_y = true}>
          : (tensor<1x3xf32>, tensor<2x3xf32>) -> tensor<1x2xf32>
      return %y : tensor<1x2xf32>
    })");
  EXPECT_EQ(cost.total.macs.value, 6);
  EXPECT_EQ(cost.total.weightBytes.value, 6);
  EXPECT_EQ(cost.total.activationBytes.value, 12 + 8);
}

TEST_F(CostTest, TosaLayersCostTheirFormulas) {
  const Cost cost = costOfText(R"(
    func.func @main(%x: tensor<1x6x6x3xf32>, %w: tensor<4x3x2x3xf32>, %d: tensor<2x2x4x2xf32>,
                    %b: tensor<1xf32>, %m: tensor<2x7x7xf32>)
        -> (tensor<1x3x4x8xf32>, tensor<2x7x7xf32>) {
      %y = tosa.conv2d %x, %w, %b, %b, %b {acc_type = f32, dilation = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x6x6x3xf32>,
          tensor<4x3x2x3xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x5x4xf32>
      %z = tosa.depthwise_conv2d %y, %d, %b, %b, %b {acc_type = f32, dilation = array<i64: 1, 1>,
          pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x5x4xf32>,
          tensor<2x2x4x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x4x8xf32>
      %p = tosa.matmul %m, %m, %b, %b
          : (tensor<2x7x7xf32>, tensor<2x7x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x7x7xf32>
      return %z, %p : tensor<1x3x4x8xf32>, tensor<2x7x7xf32>
    })");
  EXPECT_EQ(cost.total.macs.value, 80 * 18 + 96 * 4 + 2 * 7 * 7 * 7);
  EXPECT_EQ(cost.total.macs.trust, Trust::Exact);
}

TEST_F(CostTest, AChainOfCallsMayBeDeeperThanTheStack) {
  constexpr int calls = 30'000;
  constexpr std::string_view function =
      "func.func {0} @f{1}(%x: !t) -> !t {{\n %y = {2}\n return %y : !t\n}}\n";
  std::string text = "!t = tensor<3x3xf32>\n";
  for (int i = 0; i < calls; ++i)
    text += std::format(function, i == 0 ? "" : "private", i,
                        std::format("call @f{}(%x) : (!t) -> !t", i + 1));
  text += std::format(function, "private", calls,
                      "linalg.matmul ins(%x, %x : !t, !t) outs(%x : !t) -> !t");
  EXPECT_EQ(costOfText(text).total.macs.value, 3 * 3 * 3);
}

} // namespace
} // namespace stepwell
