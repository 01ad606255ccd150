// The graph model and its layout.
#include "core/analysis/graph/GraphPaths.h"
#include "core/layout/Layout.h"
#include "tests/unit/ToySnapshot.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace stepwell {
namespace {

using Names = std::multiset<std::string>;

Names titlesOf(const Graph &graph) {
  Names titles;
  for (const GraphNode &node : graph.nodes)
    titles.insert(node.title);
  return titles;
}

Names edgesOf(const Graph &graph) {
  Names edges;
  for (const GraphEdge &edge : graph.edges)
    edges.insert(graph.nodes[edge.from].title + ">" + graph.nodes[edge.to].title);
  return edges;
}

TEST(Graph, ConstantsFoldIntoTheirUsers) {
  const auto snapshot = toySnapshot("f.func @main %x:f32 {\n%w = d.const\n%unused = d.const\n"
                                    "%0 = d.mul %x %w\n%1 = d.add %0 %w %0\nf.return %1\n}\n");
  const Graph graph = graphsDownToEntry(GraphSource(snapshot)).back();
  EXPECT_EQ(titlesOf(graph), (Names{"%arg0", "unused constants", "d.mul", "d.add", "f.return"}));
  EXPECT_EQ(edgesOf(graph), (Names{"%arg0>d.mul", "d.mul>d.add", "d.add>f.return"}));
  const GraphNode &holder = graph.nodes.at(nodeOf(snapshot, graph, 2));
  EXPECT_EQ(holder.title, "d.mul");
  EXPECT_EQ(holder.foldedOps, std::vector{2U});
}

TEST(Graph, AStuckConstantKeepsItsNode) {
  const auto snapshot = toySnapshot("f.func @main {\n%w = d.const\n%0 = d.neg %w\n}\n");
  const Graph graph = graphsDownToEntry(GraphSource(snapshot, {.ops = {{2}, {2}, {}}})).back();
  EXPECT_EQ(edgesOf(graph), Names{"d.const>d.neg"});
  EXPECT_EQ(graph.nodes.at(0).marks.stuck, 1U);
  EXPECT_EQ(graph.nodes.at(1).marks.stuck, 0U);
}

TEST(Graph, ACallHoldsTheMarksOfAllThatItReachesOnce) {
  const auto functions = toySnapshot("func.func @h {\nd.bad\nf.call @g\n}\n"
                                     "func.func @g {\nd.bad\nf.call @h\nf.call @h\n}\n"
                                     "func.func @main {\nf.call @g\n}\n");
  const std::vector<Graph> graphs =
      graphsDownToEntry(GraphSource(functions, {.ops = {{2, 5}, {2, 5}, {}}}));
  EXPECT_EQ(graphs.back().nodes.at(0).marks.stuck, 2U);
  EXPECT_EQ(graphs.back().marks.stuck, 2U);
  EXPECT_EQ(graphs.front().marks.stuck, 2U);
}

TEST(Graph, TheMainNodeOfAJoinedNameIsItsLast) {
  EXPECT_EQ(mainNodeOf("m/act/Relu;m/conv/BiasAdd;m/conv/Conv2D"), "m/conv/Conv2D");
  EXPECT_EQ(mainNodeOf("m/other/Conv2D;m/conv/BiasAdd/ReadVariableOp/resource1"), "m/conv/BiasAdd");
  EXPECT_EQ(mainNodeOf("m/conv/ReadVariableOp"), "m/conv/ReadVariableOp");
  EXPECT_EQ(mainNodeOf("a;b;"), "b");
  EXPECT_EQ(mainNodeOf(";"), "");
  EXPECT_EQ(mainNodeOf("a&amp;b"), "a&amp;b");
}

TEST(Graph, AUseWithinARegionIsAnEdgeToItsOp) {
  const auto snapshot =
      toySnapshot("f.func @main {\n%0 = d.make\nd.loop %i:index {\nd.use %0 %i\n}\nf.return\n}\n");
  EXPECT_EQ(edgesOf(graphsDownToEntry(GraphSource(snapshot)).back()), Names{"d.make>d.loop"});
  EXPECT_EQ(edgesOf(graphsDownTo(GraphSource(snapshot), 4).back()),
            (Names{"argument 0 of d.loop>d.use", "from d.make>d.use"}));
}

TEST(Graph, TheModuleShowsItsCalls) {
  const auto snapshot = toySnapshot("f.func @g {\nd.a\nd.b\n}\nf.func @main {\nf.call @g\n}\n");
  const std::vector<Graph> graphs = graphsDownToEntry(GraphSource(snapshot));
  EXPECT_EQ(edgesOf(graphs.front()), Names{"@main>@g"});
  EXPECT_EQ(graphs.back().level.title, "@main");
}

TEST(Graph, OpensAtTheFunctionThatWasChosen) {
  const auto snapshot = toySnapshot("f.func @small {\nd.a\n}\nf.func @main {\nd.a\nd.b\n}\n");
  EXPECT_EQ(graphsDownToEntry(GraphSource(snapshot), "small").back().level.title, "@small");
  EXPECT_EQ(graphsDownToEntry(GraphSource(snapshot), "gone").back().level.title, "@main");
}

TEST(Graph, OpensAtTheFunctionWhoseCostIsShown) {
  const auto snapshot =
      toySnapshot("func.func @first {\nd.a\n}\nfunc.func @larger {\nd.a\nd.b\n}\n");
  EXPECT_EQ(symbolOf(snapshot, cost::Program(snapshot).entry({})), "first");
  EXPECT_EQ(graphsDownToEntry(GraphSource(snapshot)).back().level.title, "@first");
}

TEST(Graph, ALevelWithTooManyOpsIsGroupedByLayer) {
  const auto snapshot = toySnapshot("%0 = d.a loc:m/conv/A\n%1 = d.b %0 loc:m/conv/B\n"
                                    "%2 = d.c %1 loc:m/norm/C\n%3 = d.d %2 loc:m/norm/D\n");
  EXPECT_EQ(edgesOf(buildGraph(GraphSource(snapshot), levelInside(snapshot, 0), {3})),
            Names{"conv>norm"});
}

TEST(Graph, EdgesBetweenGroupsThatOthersImplyAreLeftOut) {
  std::string text;
  std::string earlier;
  for (const std::string name : {"a", "b", "c", "d", "e", "f"}) {
    text += "%" + name + " = d.op" + earlier + " loc:" + name + "/x\nd.op loc:" + name + "/y\n";
    earlier += " %" + name;
  }
  const auto snapshot = toySnapshot(text);
  EXPECT_EQ(edgesOf(buildGraph(GraphSource(snapshot), levelInside(snapshot, 0), {6})),
            (Names{"a>b", "b>c", "c>d", "d>e", "e>f"}));
}

TEST(GraphProperty, EveryOpCanBeReachedThroughLevelsThatFitTheLimit) {
  constexpr size_t limit = 5;
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    std::string text = "%0 = d.start\n";
    for (unsigned i = 1; i < 80; ++i)
      text += "%" + std::to_string(i) + " = d.op %" + std::to_string(random() % i) +
              " loc:" + std::to_string(random() % (1 + (seed % 8))) + "/" +
              std::to_string(random() % 3) + "/n\n";
    const auto snapshot = toySnapshot(text);
    for (uint32_t op = 1; op < opCount(snapshot); ++op) {
      const std::vector<Graph> graphs = graphsDownTo(GraphSource(snapshot), op, {limit});
      EXPECT_EQ(graphs.back().nodes.at(nodeOf(snapshot, graphs.back(), op)).op, op) << seed;
      for (const Graph &graph : graphs)
        EXPECT_LE(std::ranges::count_if(graph.nodes, [](auto &n) { return !n.members.empty(); }),
                  static_cast<long>(limit))
            << seed;
    }
  }
}

proto::LayoutRequest randomRequest(unsigned seed, uint32_t boxes) {
  std::mt19937 random(seed);
  proto::LayoutRequest request;
  for (uint32_t i = 0; i < boxes; ++i) {
    proto::LayoutRequest::Box *box = request.add_boxes();
    box->set_width(static_cast<float>(40 + (random() % 160)));
    box->set_height(static_cast<float>(20 + (random() % 60)));
    for (int k = 0; i > 0 && k < 2; ++k) {
      proto::LayoutRequest::Edge *edge = request.add_edges();
      edge->set_from(random() % i);
      edge->set_to(i);
    }
  }
  return request;
}

TEST(LayoutProperty, BoxesDoNotOverlapAndEdgesRunDown) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    const proto::LayoutRequest request = randomRequest(seed, 25);
    const Result<proto::Layout> layout = layOut(request);
    ASSERT_TRUE(layout) << layout.error().message;
    for (int i = 0; i < request.boxes_size(); ++i)
      for (int j = 0; j < i; ++j)
        EXPECT_TRUE(2 * std::abs(layout->centres(i).x() - layout->centres(j).x()) >=
                        request.boxes(i).width() + request.boxes(j).width() ||
                    2 * std::abs(layout->centres(i).y() - layout->centres(j).y()) >=
                        request.boxes(i).height() + request.boxes(j).height())
            << seed;
    for (const auto &route : layout->routes()) {
      ASSERT_EQ(route.points_size() % 3, 1) << seed;
      EXPECT_LT(route.points(0).y(), route.points(route.points_size() - 1).y()) << seed;
    }
  }
}

TEST(Layout, OnlyTheLongestEdgesOfATangleGoWithoutARoute) {
  constexpr uint32_t length = 200;
  proto::LayoutRequest request = randomRequest(0, length);
  for (uint32_t box = 1; box < length; ++box)
    request.mutable_edges(static_cast<int>(2 * box) - 2)->set_from(box - 1);
  const Result<proto::Layout> layout = layOut(request);
  ASSERT_TRUE(layout) << layout.error().message;
  uint32_t longestRouted = 0;
  uint32_t shortestLeft = length;
  for (int i = 0; i < request.edges_size(); ++i) {
    const uint32_t span = request.edges(i).to() - request.edges(i).from();
    if (layout->routes(i).points().empty())
      shortestLeft = std::min(shortestLeft, span);
    else
      longestRouted = std::max(longestRouted, span);
  }
  EXPECT_LE(longestRouted, shortestLeft);
  EXPECT_GT(longestRouted, 10U);
  EXPECT_LT(shortestLeft, length);
}

TEST(Layout, AnEmptyGraphHasALayout) { EXPECT_TRUE(layOut({})); }

TEST(Layout, CanBeCancelled) {
  const Cancellation cancel;
  cancel.cancel();
  const Result<proto::Layout> layout = layOut(randomRequest(0, 20'000), cancel);
  ASSERT_FALSE(layout);
  EXPECT_EQ(layout.error().kind, Error::Kind::Cancelled);
}

TEST(Layout, AFailureOfTheProgramIsAnError) {
  proto::LayoutRequest request;
  request.add_edges()->set_to(7);
  const Result<proto::Layout> layout = layOut(request);
  ASSERT_FALSE(layout);
  EXPECT_EQ(layout.error().kind, Error::Kind::Crashed);
}

} // namespace
} // namespace stepwell
