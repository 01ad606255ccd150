// What the graph says of real IR: captions, dependences through memory, blocks and changes.
#include "core/analysis/graph/Changes.h"
#include "core/analysis/graph/GraphPaths.h"
#include "core/ir/ShortForms.h"
#include "tests/unit/Workbench.h"

#include <format>
#include <random>

namespace stepwell {
namespace {

using Texts = std::multiset<std::string>;

class GraphOfIr : public Workbench {
protected:
  static Graph graphOf(const Step &step, bool changes = false) {
    const SnapshotPtr snapshot = step.snapshot;
    const GraphSource source(*snapshot);
    Graph graph = graphsDownToEntry(source).back();
    Captioner(source).describe(graph);
    if (changes) {
      const SnapshotPtr before = step.parent->snapshot;
      GraphChanges(*before, *snapshot, *step.diff).annotate(graph);
    }
    return graph;
  }
  Graph graphOf(std::string_view mlir) { return graphOf(*openText(mlir)); }

  /// Each as "title; label value; ...".
  static Texts captionsOf(const Graph &graph) {
    Texts captions;
    for (const GraphNode &node : graph.nodes) {
      std::string text = node.caption.title;
      for (const Caption::Row &row : node.caption.rows)
        if (row.kind != Caption::Row::Kind::Note)
          text += "; " + row.label + ' ' + row.value;
      captions.insert(node.change == NodeChange::Same
                          ? text
                          : std::format("{} ({})", text, toText(node.change)));
    }
    return captions;
  }

  static Texts edgesOf(const Graph &graph) {
    Texts edges;
    for (const GraphEdge &edge : graph.edges)
      edges.insert(std::format("{} {} {}", graph.nodes[edge.from].title,
                               edge.ghost ? "ghost" : toText(edge.kind),
                               graph.nodes[edge.to].title));
    return edges;
  }

  /// The title of a linalg.generic of one input, with these maps, iterators and body.
  std::string titleOfGeneric(std::string_view from, std::string_view to, std::string_view second,
                             std::string_view body) {
    auto type = [](std::string_view map) {
      return map.find(',') == std::string_view::npos ? "tensor<4xf32>" : "tensor<4x4xf32>";
    };
    return graphOf(std::format(R"(func.func @main(%in: {0}, %out: {1}) -> {1} {{
      %zero = arith.constant 0.0 : f32
      %one = arith.constant 1.0 : f32
      %0 = linalg.generic {{indexing_maps = [affine_map<(i, j) -> ({2})>, affine_map<(i, j) -> ({3})>],
          iterator_types = ["parallel", "{4}"]}} ins(%in : {0}) outs(%out : {1}) {{
      ^bb0(%x: f32, %acc: f32):
        {5}
      }} -> {1}
      return %0 : {1}
    }})",
                               type(from), type(to), from, to, second, body))
        .nodes.at(0)
        .caption.title;
  }
};

TEST_F(GraphOfIr, AGenericSaysWhatItComputes) {
  auto each = [&](std::string_view op) {
    return titleOfGeneric("i, j", "i, j", "parallel",
                          std::format("%r = {} : f32\nlinalg.yield %r : f32", op));
  };
  EXPECT_EQ(each("arith.addf %x, %one"), "add");
  EXPECT_EQ(each("arith.maximumf %x, %zero"), "relu");
  EXPECT_EQ(each("arith.maximumf %x, %one"), "max");
  const std::string sum = "%r = arith.addf %x, %acc : f32\nlinalg.yield %r : f32";
  EXPECT_EQ(titleOfGeneric("i, j", "i", "reduction", sum), "sum over axis 1");
  EXPECT_EQ(titleOfGeneric("j, i", "i", "reduction", sum), "sum over axis 0");
  EXPECT_EQ(titleOfGeneric("i, j", "i", "reduction",
                           "%r = arith.addf %x, %one : f32\nlinalg.yield %r : f32"),
            "reduction over axis 1");
  const std::string pass = "linalg.yield %x : f32";
  EXPECT_EQ(titleOfGeneric("j, i", "i, j", "parallel", pass), "transpose");
  EXPECT_EQ(titleOfGeneric("j", "i, j", "parallel", pass), "broadcast");
  EXPECT_EQ(titleOfGeneric("i, i", "i, j", "parallel", pass), "copy with new indices");
}

TEST_F(GraphOfIr, LoopsBranchesAndComparisonsSayTheirParameters) {
  const Graph graph = graphOf(R"(func.func @main(%m: memref<64xf32>, %n: index) {
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    scf.for %i = %c2 to %n step %c8 { }
    affine.for %i = 0 to 64 step 4 { affine.for %j = 1 to 3 { } }
    %less = arith.cmpi ult, %c8, %n : index
    scf.if %less { memref.dealloc %m : memref<64xf32> } else { scf.yield }
    return
  })");
  EXPECT_EQ(captionsOf(graph),
            (Texts{"scf.for 2 to ? step 8", "affine.for 0 to 64 step 4; inner loops 1 to 3",
                   "arith.cmpi; predicate ult; lhs 8", "scf.if; then 2 ops; else 1 op",
                   "func.return", "%arg0", "%arg1"}));
}

TEST_F(GraphOfIr, AQuantizedLayerListsItsWeightsByRole) {
  const Graph graph = graphOf(R"(
    !x = tensor<1x4x4x1x!quant.uniform<i8:f32, 0.5:-3>>
    !w = tensor<1x3x3x1x!quant.uniform<i8<-127:127>:f32:0, {0.25}>>
    func.func @main(%x: !x) -> tensor<1x2x4x1x!quant.uniform<i8:f32, 0.5>>
        attributes {tf.entry_function = {inputs = "image", outputs = "scores"}} {
      %w = "tfl.pseudo_qconst"() <{qtype = !w, value = dense<1> : tensor<1x3x3x1xi8>}> : () -> !w
      %none = "tfl.no_value"() <{value}> : () -> none
      %0 = "tfl.conv_2d"(%x, %w, %none) <{dilation_h_factor = 1 : i32, dilation_w_factor = 1 : i32,
          fused_activation_function = "RELU", padding = "SAME", stride_h = 2 : i32,
          stride_w = 1 : i32}> : (!x, !w, none) -> tensor<1x2x4x1x!quant.uniform<i8:f32, 0.5>>
      return %0 : tensor<1x2x4x1x!quant.uniform<i8:f32, 0.5>>
    })");
  EXPECT_EQ(
      captionsOf(graph),
      (Texts{"image", "scores",
             "tfl.conv_2d; strides 2, 1; padding SAME; activation RELU; filter 1x3x3x1xi8 q"}));
  EXPECT_EQ(graph.edges.at(0).label, "1x4x4x1xi8 q");
}

TEST(ShortForms, AQuantizedTypeGivesItsParameters) {
  const Quantization single =
      quantizationOf("!quant.uniform<u8:f32, 5.000000e-01:128>").value_or(Quantization());
  EXPECT_EQ(single.storage, "u8");
  EXPECT_EQ(single.scales, std::vector{0.5});
  EXPECT_EQ(single.zeroPoints, std::vector<int64_t>{128});
  const Quantization byAxis = quantizationOf("!quant.uniform<i8<-127:127>:f32:3, {2.5E-1,2.0:-1}>")
                                  .value_or(Quantization());
  EXPECT_EQ(byAxis.scales, (std::vector{0.25, 2.0}));
  EXPECT_EQ(byAxis.zeroPoints, (std::vector<int64_t>{0, -1}));
  EXPECT_EQ(byAxis.axis, 3);
  EXPECT_FALSE(quantizationOf("f32"));
}

TEST_F(GraphOfIr, BuffersOrderTheOpsThatTouchThem) {
  const Graph graph = graphOf(R"(
    func.func @main(%a: memref<4x4xf32>, %out: memref<4x4xf32>, %zero: f32) {
      %t = memref.alloc() : memref<4x4xf32>
      linalg.fill ins(%zero : f32) outs(%t : memref<4x4xf32>)
      linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%t : memref<4x4xf32>)
      linalg.exp ins(%t : memref<4x4xf32>) outs(%out : memref<4x4xf32>)
      memref.dealloc %t : memref<4x4xf32>
      return
    })");
  EXPECT_EQ(edgesOf(graph),
            (Texts{"%arg2 data linalg.fill", "memref.alloc write linalg.fill",
                   "%arg0 read linalg.matmul", "linalg.fill update linalg.matmul",
                   "linalg.matmul read linalg.exp", "%arg1 write linalg.exp",
                   "linalg.exp free memref.dealloc", "memref.dealloc branch func.return"}));
}

TEST_F(GraphOfIr, ACallTouchesWhatItsFunctionTouches) {
  const Graph graph = graphOf(R"(
    func.func private @outside(memref<4xf32>)
    func.func private @copy(%from: memref<4xf32>, %to: memref<4xf32>) {
      memref.copy %from, %to : memref<4xf32> to memref<4xf32>
      return
    }
    func.func @main(%a: memref<4xf32>, %b: memref<4xf32>) {
      call @copy(%a, %b) : (memref<4xf32>, memref<4xf32>) -> ()
      call @outside(%b) : (memref<4xf32>) -> ()
      return
    })");
  EXPECT_EQ(edgesOf(graph), (Texts{"%arg0 read func.call", "%arg1 write func.call",
                                   "func.call unknown func.call", "func.call branch func.return"}));
}

/// The reference is the definition: two copies conflict if one writes an element that the other
/// touches.
TEST_F(GraphOfIr, EveryConflictBetweenSubviewsIsAPathAndEveryEdgeAConflict) {
  constexpr size_t copies = 10;
  for (unsigned seed = 0; seed < 8; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::array<unsigned, 2>> starts(copies);
    std::string text = "func.func @main(%m: memref<32xf32>) {\n";
    for (size_t i = 0; i < copies; ++i) {
      std::array<std::string, 2> types;
      for (size_t side = 0; side < 2; ++side) {
        starts[i][side] = 1 + (random() % 27);
        types[side] = std::format("memref<4xf32, strided<[1], offset: {}>>", starts[i][side]);
        text += std::format("%v{}_{} = memref.subview %m[{}] [4] [1] : memref<32xf32> to {}\n", i,
                            side, starts[i][side], types[side]);
      }
      text += std::format("memref.copy %v{0}_0, %v{0}_1 : {1} to {2}\n", i, types[0], types[1]);
    }
    const Graph graph = graphOf(text + "return\n}");
    auto overlap = [](unsigned a, unsigned b) { return a < b + 4 && b < a + 4; };
    auto conflict = [&](size_t a, size_t b) {
      return overlap(starts[a][1], starts[b][0]) || overlap(starts[a][1], starts[b][1]) ||
             overlap(starts[a][0], starts[b][1]);
    };
    // Each copy is the third node of its three.
    std::vector<std::set<size_t>> reached(copies);
    for (const GraphEdge &edge : graph.edges)
      if (graph.nodes[edge.from].title == "memref.copy" &&
          graph.nodes[edge.to].title == "memref.copy") {
        EXPECT_TRUE(conflict(edge.from / 3, edge.to / 3)) << seed;
        reached[edge.to / 3].insert(edge.from / 3);
        reached[edge.to / 3].insert(reached[edge.from / 3].begin(), reached[edge.from / 3].end());
      }
    for (size_t later = 0; later < copies; ++later)
      for (size_t earlier = 0; earlier < later; ++earlier)
        EXPECT_TRUE(!conflict(earlier, later) || reached[later].contains(earlier)) << seed;
  }
}

TEST_F(GraphOfIr, BlocksAreAControlFlowGraph) {
  const Graph graph = graphOf(R"(func.func @main(%more: i1, %which: i32) {
    cf.br ^head
  ^head:
    cf.cond_br %more, ^body, ^done
  ^body:
    cf.switch %which : i32, [default: ^head, 7: ^done]
  ^done:
    return
  })");
  Texts branches;
  for (const GraphEdge &edge : graph.edges)
    branches.insert(std::format("{}>{} {} {}", edge.from, edge.to, toText(edge.kind), edge.label));
  EXPECT_EQ(branches, (Texts{"0>1 branch ", "1>2 branch true", "1>3 branch false",
                             "2>1 back default, loop", "2>3 branch case 7"}));
  EXPECT_EQ(graph.nodes.at(1).caption.rows.at(0).value, "cf.cond_br %arg0, ^bb2, ^bb3");
}

TEST_F(GraphOfIr, ControlEdgesAreAKindOfTheirOwn) {
  const Graph graph = graphOf(R"(func.func @main(%x: tensor<f32>) -> tensor<f32> {
    %r = tf_executor.graph {
      %a, %done = tf_executor.island wraps "tf.Sin"(%x) : (tensor<f32>) -> tensor<f32>
      %b, %c = tf_executor.island(%done) wraps "tf.Sub"(%a, %x)
          : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_executor.fetch %b : tensor<f32>
    }
    return %r : tensor<f32>
  })");
  EXPECT_EQ(edgesOf(graph),
            (Texts{"%arg0 data tf.Sin", "tf.Sin control tf.Sub", "tf.Sin data tf.Sub",
                   "%arg0 data tf.Sub", "tf.Sub data tf_executor.fetch"}));
  for (const GraphEdge &edge : graph.edges)
    if (graph.nodes[edge.to].title == "tf.Sub" && edge.kind == GraphEdge::Kind::Data)
      EXPECT_EQ(edge.operand, graph.nodes[edge.from].title == "tf.Sin" ? 0 : 1);
}

TEST_F(GraphOfIr, AStepSplitsMergesAndRemoves) {
  const StepPtr root = openText(R"(func.func @main(%i: index) -> index {
    %dead = arith.xori %i, %i : index
    %0 = affine.apply affine_map<(d) -> (2 * d + 1)>(%i)
    return %0 : index
  })");
  const Graph pruned = graphOf(*lastStep(root, "cse"), true);
  EXPECT_TRUE(captionsOf(pruned).contains("arith.xori (removed)"));
  EXPECT_TRUE(captionsOf(pruned).contains("affine.apply"));
  EXPECT_TRUE(edgesOf(pruned).contains("%arg0 ghost arith.xori"));

  const Texts split = captionsOf(graphOf(*lastStep(root, "lower-affine"), true));
  EXPECT_TRUE(
      split.contains("arith.muli; overflowFlags nsw; rhs 2; 1 of 2 from affine.apply (split)"))
      << testing::PrintToString(split);
  EXPECT_TRUE(split.contains("arith.addi; rhs 1; 1 of 2 from affine.apply (split)"))
      << testing::PrintToString(split);

  const StepPtr layer = openText(R"(func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = tfl.add %x, %x {fused_activation_function = "NONE"} : tensor<4xf32>
    %1 = "tfl.relu"(%0) : (tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  })");
  EXPECT_TRUE(captionsOf(graphOf(*lastStep(layer, "tfl-optimize"), true))
                  .contains("tfl.add; activation RELU; took in tfl.relu (merged)"));
}

} // namespace
} // namespace stepwell
