// Has the levels of a graph laid out, and nests the expanded ones in their nodes.
#include "views/graph/SceneBuilder.h"

#include "core/analysis/graph/Changes.h"
#include "core/analysis/graph/GraphPaths.h"
#include "core/layout/Layout.h"
#include "views/common/Words.h"
#include "views/graph/NodeWords.h"

#include <QFontMetricsF>
#include <QLineF>

namespace stepwell {
namespace {

constexpr size_t cachedLayouts = 64;
constexpr double framePadding = 14;
constexpr double labelGap = 5;

QPointF toPoint(const proto::Layout::Point &point) { return {point.x(), point.y()}; }

GraphScene::Edge trace(const proto::Layout::Route &route, const QRectF &from, const QRectF &to) {
  QList<QPointF> points;
  for (const auto &point : route.points())
    points.append(toPoint(point));
  if (points.size() < 4) {
    const QPointF start(from.center().x(), from.bottom());
    const QPointF end(to.center().x(), to.top());
    points = {start, start, end, end};
  }
  GraphScene::Edge edge;
  edge.path.moveTo(points[0]);
  for (qsizetype i = 1; i + 2 < points.size(); i += 3)
    edge.path.cubicTo(points[i], points[i + 1], points[i + 2]);

  const QPointF tip = points.back();
  const auto behind = std::find_if(points.rbegin(), points.rend(),
                                   [&](QPointF point) { return QLineF(point, tip).length() > 1; });
  const double angle = behind == points.rend() ? 90 : QLineF(tip, *behind).angle();
  edge.arrow = {tip, tip + QLineF::fromPolar(8, angle - 24).p2(),
                tip + QLineF::fromPolar(8, angle + 24).p2()};
  edge.bounds = edge.path.controlPointRect().adjusted(-8, -8, 8, 8);
  return edge;
}

/// Moves a label that got no room of its own to the start of its edge. False if it would cover a
/// node or another label there.
bool findRoom(const GraphScene &scene, size_t index, QRectF &label) {
  const QPainterPath &path = scene.edges[index].path;
  const QPointF start = path.pointAtPercent(path.percentAtLength(label.height() / 2 + labelGap));
  label.moveTopLeft(start + QPointF(2 * labelGap, -label.height() / 2));
  return std::ranges::none_of(scene.nodes,
                              [&](auto &node) { return node.box.intersects(label); }) &&
         std::ranges::none_of(scene.edges,
                              [&](auto &edge) { return edge.labelBox.intersects(label); });
}

/// Such an edge is new, and the ghost's own edges keep the nodes where they were. Those come last.
bool bypassesGhost(const std::vector<GraphEdge> &edges, const GraphEdge &edge) {
  const std::span ghosts(std::ranges::partition_point(edges, [](auto &e) { return !e.ghost; }),
                         edges.end());
  return !edge.ghost && std::ranges::count(ghosts, edge.from, &GraphEdge::from) > 0 &&
         std::ranges::count(ghosts, edge.to, &GraphEdge::to) > 0;
}

/// The layout cannot always have an op's operands arrive from left to right. Those that do not are
/// numbered.
void numberCrossedOperands(GraphScene &scene) {
  std::map<uint32_t, std::vector<size_t>> entering;
  const std::vector<GraphEdge> &edges = scene.whole.edges;
  for (size_t i = 0; i < edges.size(); ++i)
    if (edges[i].operand >= 0)
      entering[edges[i].to].push_back(i);
  for (const auto &[node, operands] : entering)
    if (!std::ranges::is_sorted(operands, {},
                                [&](size_t i) { return scene.edges[i].arrow[0].x(); }))
      for (const size_t i : operands)
        scene.edges[i].ordinal = QString::number(edges[i].operand);
}

/// Adds a level that was laid out by itself, with its corner at `offset`.
void nest(GraphScene &scene, GraphScene inner, const QPointF &offset) {
  const auto first = static_cast<uint32_t>(scene.nodes.size());
  for (GraphScene::Node &node : inner.nodes) {
    node.box.translate(offset);
    scene.nodes.push_back(std::move(node));
  }
  for (GraphScene::Edge &edge : inner.edges) {
    edge.path.translate(offset);
    edge.arrow.translate(offset);
    edge.bounds.translate(offset);
    edge.labelBox.translate(offset);
    edge.framed = true;
    scene.edges.push_back(std::move(edge));
  }
  std::ranges::move(inner.whole.nodes, std::back_inserter(scene.whole.nodes));
  for (GraphEdge &edge : inner.whole.edges) {
    edge.from += first;
    edge.to += first;
    scene.whole.edges.push_back(std::move(edge));
  }
}

class SceneBuilder {
public:
  SceneBuilder(const SceneRequest &request, const NodeStyle &style, LayoutCache &cache,
               const Cancellation &cancel)
      : request(request), snapshot(request.facts->snapshot()), style(style), cache(cache),
        cancel(cancel), captioner(*request.source) {
    if (request.changes && request.facts->before)
      changes.emplace(*request.facts->before, snapshot, *request.facts->step->diff);
    if (request.costEntry)
      cost = costOf(snapshot, *request.costEntry, request.times);
  }

  Result<GraphScene> build(Graph graph, const std::string &key) { // NOLINT(misc-no-recursion)
    GraphScene scene{.whole = std::move(graph)};
    captioner.describe(scene.whole);
    if (changes)
      changes->annotate(scene.whole);
    std::map<size_t, GraphScene> inner;
    std::map<std::string_view, int> namesakes;
    for (size_t i = 0; i < scene.whole.nodes.size(); ++i) {
      const GraphNode &node = scene.whole.nodes[i];
      GraphScene::Node &shown = scene.nodes.emplace_back(
          wordNode(*request.facts, node, cost, request.figures.get(), style));
      if (!node.opens)
        continue;
      const std::string path =
          key + '/' + node.title + '#' + std::to_string(namesakes[node.title]++);
      // A region's role says little without its ops.
      const bool smallRegion =
          node.kind == GraphNode::Kind::Region && node.members.size() <= smallLevel;
      if (!smallRegion)
        shown.key = path;
      if (!smallRegion && !request.expanded.contains(path) &&
          !hides(snapshot, node, request.revealed))
        continue;
      STEPWELL_TRY(level, build(graphWithin(scene.whole, node), path));
      shown.expanded = true;
      shown.lines.clear();
      shown.box.setSize({std::max(shown.box.width(), level.bounds.width() + (2 * framePadding)),
                         headerHeight() + level.bounds.height() + framePadding});
      inner.emplace(i, std::move(level));
    }
    if (const Status placed = place(scene); !placed)
      return placed.error();
    for (auto &[index, level] : inner) {
      const QRectF frame = scene.nodes[index].box;
      const QPointF corner(frame.center().x() - (level.bounds.width() / 2),
                           frame.top() + headerHeight());
      nest(scene, std::move(level), corner);
    }
    return scene;
  }

private:
  double headerHeight() const { return style.headerHeight + 10; }

  Graph graphWithin(const Graph &outer, const GraphNode &node) const {
    const GraphSource &source = *request.source;
    Graph graph = buildGraph(source, levelInside(source, outer, node), request.grain);
    if (node.kind != GraphNode::Kind::Group)
      return graph;
    // The edges that end at a group's frame already show its inputs, which are the last nodes.
    std::erase_if(graph.nodes,
                  [](const GraphNode &member) { return member.kind == GraphNode::Kind::Input; });
    std::erase_if(graph.edges,
                  [&](const GraphEdge &edge) { return edge.from >= graph.nodes.size(); });
    return graph;
  }

  Status place(GraphScene &scene) {
    proto::LayoutRequest boxes;
    for (const GraphScene::Node &node : scene.nodes) {
      proto::LayoutRequest::Box *box = boxes.add_boxes();
      box->set_width(static_cast<float>(node.box.width()));
      box->set_height(static_cast<float>(node.box.height()));
    }
    const QFontMetricsF metrics(style.detail);
    const std::vector<GraphEdge> &edges = scene.whole.edges;
    std::vector<QString> labels;
    for (const GraphEdge &edge : edges) {
      proto::LayoutRequest::Edge *link = boxes.add_edges();
      link->set_from(edge.from);
      link->set_to(edge.to);
      link->set_back(edge.kind == GraphEdge::Kind::Back);
      link->set_slack(edge.kind == GraphEdge::Kind::Control || bypassesGhost(edges, edge));
      labels.push_back(metrics.elidedText(toQt(edge.label), Qt::ElideMiddle, 220));
      if (!edge.label.empty()) {
        link->mutable_label()->set_width(
            static_cast<float>(metrics.horizontalAdvance(labels.back()) + (2 * labelGap)));
        link->mutable_label()->set_height(static_cast<float>(metrics.height()));
      }
    }
    const std::string key = boxes.SerializeAsString();
    if (!cache.contains(key)) {
      STEPWELL_TRY(fresh, layOut(boxes, cancel));
      if (cache.size() == cachedLayouts)
        cache.clear();
      cache.emplace(key, std::move(fresh));
    }
    const proto::Layout &layout = cache.at(key);
    for (int i = 0; i < layout.centres_size(); ++i)
      scene.nodes[i].box.moveCenter(toPoint(layout.centres(i)));
    scene.bounds = QRectF(0, 0, layout.width(), layout.height());
    for (int i = 0; i < layout.routes_size(); ++i) {
      GraphScene::Edge &edge = scene.edges.emplace_back(
          trace(layout.routes(i), scene.nodes[edges[i].from].box, scene.nodes[edges[i].to].box));
      QRectF box({}, QSizeF(metrics.horizontalAdvance(labels[i]), metrics.height()));
      box.moveCenter(toPoint(layout.routes(i).label()));
      if (!labels[i].isEmpty() && (layout.routes(i).has_label() || findRoom(scene, i, box))) {
        edge.label = labels[i];
        edge.labelBox = box;
        edge.bounds |= box;
        scene.bounds.setRight(std::max(scene.bounds.right(), box.right()));
      }
    }
    numberCrossedOperands(scene);
    return Done{};
  }

  const SceneRequest &request;
  const proto::Snapshot &snapshot;
  const NodeStyle &style;
  LayoutCache &cache;
  const Cancellation &cancel;
  Captioner captioner;
  std::optional<GraphChanges> changes;
  std::optional<Cost> cost;
};

} // namespace

Result<GraphScenePtr> buildScene(SceneRequest request, const NodeStyle &style, LayoutCache &cache,
                                 const Cancellation &cancel) {
  std::string key;
  for (const Graph &graph : request.graphs)
    key += '/' + graph.level.title;
  STEPWELL_TRY(scene,
               SceneBuilder(request, style, cache, cancel).build(request.graphs.back(), key));
  double most = 1;
  for (const GraphScene::Node &node : scene.nodes)
    most = std::max(most, node.expanded ? 0 : node.heat);
  for (GraphScene::Node &node : scene.nodes)
    node.heat = std::min(node.heat / most, 1.0);
  scene.facts = request.facts;
  scene.graphs = std::move(request.graphs);
  return GraphScenePtr(std::make_shared<GraphScene>(std::move(scene)));
}

} // namespace stepwell
