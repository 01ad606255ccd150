// Has the levels of a graph laid out, and nests the expanded ones in their nodes.
#include "views/graph/SceneBuilder.h"

#include "core/layout/Layout.h"
#include "views/graph/NodeWords.h"

#include <QFontMetricsF>
#include <QLineF>

namespace stepwell {
namespace {

constexpr size_t cachedLayouts = 64;
constexpr double framePadding = 14;
/// How far along its edge a shape stands.
constexpr double labelDistance = 13;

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
    scene.edges.push_back(std::move(edge));
  }
  std::ranges::move(inner.whole.nodes, std::back_inserter(scene.whole.nodes));
  for (const GraphEdge &edge : inner.whole.edges)
    scene.whole.edges.push_back({first + edge.from, first + edge.to, edge.value});
}

class SceneBuilder {
public:
  SceneBuilder(const SceneRequest &request, const NodeStyle &style, LayoutCache &cache,
               const Cancellation &cancel)
      : request(request), snapshot(request.facts->snapshot()), style(style), cache(cache),
        cancel(cancel) {
    if (request.costEntry)
      cost = costOf(snapshot, *request.costEntry, request.times);
  }

  Result<GraphScene> build(Graph graph, const std::string &key) { // NOLINT(misc-no-recursion)
    GraphScene scene{.whole = std::move(graph)};
    std::vector<bool> feeds(scene.whole.nodes.size());
    for (const GraphEdge &edge : scene.whole.edges)
      feeds[edge.from] = true;
    std::map<size_t, GraphScene> inner;
    std::map<std::string_view, int> namesakes;
    for (size_t i = 0; i < feeds.size(); ++i) {
      const GraphNode &node = scene.whole.nodes[i];
      GraphScene::Node &shown =
          scene.nodes.emplace_back(wordNode(*request.facts, node, !feeds[i], cost, style));
      if (!node.opens)
        continue;
      shown.key = key + '/' + node.title + '#' + std::to_string(namesakes[node.title]++);
      if (!request.expanded.contains(shown.key) && !hides(snapshot, node, request.revealed))
        continue;
      STEPWELL_TRY(level, build(graphWithin(scene.whole, node), shown.key));
      shown.expanded = true;
      shown.lines.clear();
      shown.box.setSize({std::max(shown.box.width(), level.bounds.width() + (2 * framePadding)),
                         headerHeight() + level.bounds.height() + framePadding});
      inner.emplace(i, std::move(level));
    }
    if (const Status placed = place(scene); !placed)
      return placed.error();
    labelEdges(scene);
    for (auto &[index, level] : inner) {
      const QRectF frame = scene.nodes[index].box;
      const QPointF corner(frame.center().x() - (level.bounds.width() / 2),
                           frame.top() + headerHeight());
      nest(scene, std::move(level), corner);
    }
    return scene;
  }

private:
  double headerHeight() const { return style.titleHeight + (2 * NodeStyle::padding) + 4; }

  Graph graphWithin(const Graph &outer, const GraphNode &node) const {
    Graph graph = buildGraph(snapshot, levelInside(snapshot, outer, node), request.grain);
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
    for (const GraphEdge &edge : scene.whole.edges) {
      proto::LayoutRequest::Edge *link = boxes.add_edges();
      link->set_from(edge.from);
      link->set_to(edge.to);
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
    for (int i = 0; i < layout.routes_size(); ++i)
      scene.edges.push_back(trace(layout.routes(i), scene.nodes[scene.whole.edges[i].from].box,
                                  scene.nodes[scene.whole.edges[i].to].box));
    scene.bounds = QRectF(0, 0, layout.width(), layout.height());
    return Done{};
  }

  /// A shape that would cover another is left out. The edge's tool tip still has it.
  void labelEdges(GraphScene &scene) const {
    const QFontMetricsF metrics(style.detail);
    std::set<uint32_t> said;
    std::multimap<double, QRectF> taken;
    for (size_t i = 0; i < scene.edges.size(); ++i) {
      const uint32_t value = scene.whole.edges[i].value;
      if (value == noIndex || said.contains(value))
        continue;
      GraphScene::Edge &edge = scene.edges[i];
      const QString label = metrics.elidedText(typeText(snapshot, value), Qt::ElideMiddle, 150);
      const double along = std::min(labelDistance / std::max(edge.path.length(), 1.0), 0.5);
      const QPointF at(edge.path.pointAtPercent(along).x() + 5,
                       scene.nodes[scene.whole.edges[i].from].box.bottom() + 5);
      const QRectF box(at, QSizeF(metrics.horizontalAdvance(label) + 4, metrics.height()));
      if (std::any_of(taken.lower_bound(at.y() - box.height()), taken.upper_bound(box.bottom()),
                      [&](const auto &other) { return other.second.intersects(box); }))
        continue;
      said.insert(value);
      taken.emplace(at.y(), box);
      edge.label = label;
      edge.labelBox = box;
      edge.bounds |= box;
      scene.bounds.setRight(std::max(scene.bounds.right(), box.right()));
    }
  }

  const SceneRequest &request;
  const proto::Snapshot &snapshot;
  const NodeStyle &style;
  LayoutCache &cache;
  const Cancellation &cancel;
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
