// Which part of a graph scene is in view, and at what size.
#include "views/graph/GraphCanvas.h"

#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/graph/Minimap.h"

#include <QPainter>

namespace stepwell {
namespace {

constexpr double margin = 14;
constexpr double smallestScale = 0.3;
constexpr double largestScale = 3;
/// A graph that fits at this scale opens fitted.
constexpr double smallestFit = 0.55;
constexpr double usualScale = 0.85;

bool holdsAny(const GraphScene &scene, uint32_t node, const std::vector<uint32_t> &ops) {
  auto holds = [&](uint32_t member) {
    const auto next = std::ranges::lower_bound(ops, member);
    return next != ops.end() && *next < opAt(scene.facts->snapshot(), member).end();
  };
  return std::ranges::any_of(scene.graph().nodes[node].members, holds) ||
         std::ranges::any_of(scene.nodes[node].lines, [&](const GraphScene::Line &line) {
           return line.op != noIndex && holds(line.op);
         });
}

} // namespace

GraphCanvas::GraphCanvas(QWidget *parent) : QWidget(parent), minimap(new Minimap(this)) {
  setAccessibleName(tr("Graph"));
  setFocusPolicy(Qt::StrongFocus);
  setTipSource(this, [this](const QPoint &point) { return tipAt(point); });
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(minimap, &Minimap::pointed, this, &GraphCanvas::lookAt);
}

void GraphCanvas::setScene(GraphScenePtr scene, bool keepView) {
  const QSizeF former = std::exchange(extent, scene->bounds.size());
  shown = std::move(scene);
  looks.selected = noIndex;
  lightGroup();
  minimap->setScene(shown, looks.colouring);
  zoomed = zoomed && keepView;
  scale = zoomed ? std::max(scale, std::min(fittingScale(), smallestScale)) : startingScale();
  if (keepView && !former.isEmpty()) {
    return lookAt({centre.x() * extent.width() / former.width(),
                   centre.y() < height() / scale ? centre.y()
                                                 : centre.y() * extent.height() / former.height()});
  }
  const auto top = std::ranges::min_element(
      shown->nodes, {}, [](const GraphScene::Node &node) { return node.box.center().y(); });
  lookAt(top == shown->nodes.end() ? QPointF() : top->box.center());
}

void GraphCanvas::pin(uint32_t node, const QPointF &point) {
  const QRectF &box = shown->nodes[node].box;
  lookAt(QPointF(box.center().x(), box.top()) - ((point - viewport().center()) / scale));
}

void GraphCanvas::setMessage(const QString &text) {
  shown.reset();
  looks.selected = noIndex;
  minimap->setScene(nullptr, looks.colouring);
  message = text;
  update();
}

void GraphCanvas::setColouring(Colouring colouring) {
  looks.colouring = colouring;
  minimap->setScene(shown, colouring);
  if (shown)
    lookAt(centre);
}

void GraphCanvas::selectNode(uint32_t node) {
  looks.selected = node;
  if (node != noIndex) {
    const QRectF box = nodeBox(node);
    const QRectF view = viewport();
    if (shown->nodes[node].expanded ? !view.intersects(box) : !view.contains(box))
      pin(node, {view.center().x(), std::max(margin, (view.height() - box.height()) / 2)});
    setAccessibleDescription(shown->nodes[node].title);
  }
  update();
}

void GraphCanvas::setGroup(std::vector<uint32_t> ops) {
  group = std::move(ops);
  lightGroup();
  update();
}

void GraphCanvas::lightGroup() {
  looks.lit.clear();
  for (uint32_t node = 0; shown && !group.empty() && node < shown->nodes.size(); ++node)
    looks.lit.push_back(!shown->nodes[node].expanded && holdsAny(*shown, node, group));
}

QRectF GraphCanvas::viewport() const {
  const bool fits = !shown || (shown->bounds.width() * scale <= width() &&
                               shown->bounds.height() * scale <= height());
  return rect().adjusted(0, 0, fits ? 0 : -Minimap::stripWidth, 0);
}

QTransform GraphCanvas::toWidget() const {
  return QTransform::fromTranslate(viewport().width() / 2, height() / 2.0)
      .scale(scale, scale)
      .translate(-centre.x(), -centre.y());
}

QRectF GraphCanvas::nodeBox(uint32_t node) const {
  return toWidget().mapRect(shown->nodes[node].box);
}

double GraphCanvas::fittingScale() const {
  auto ratio = [](int room, double size) {
    return std::max(room - (2 * margin), margin) / std::max(size, 1.0);
  };
  return std::min(
      {ratio(width(), shown->bounds.width()), ratio(height(), shown->bounds.height()), 1.0});
}

double GraphCanvas::startingScale() const {
  if (fittingScale() >= smallestFit)
    return fittingScale();
  const double across = (width() - Minimap::stripWidth - (2 * margin)) / shown->bounds.width();
  return across >= 0.7 ? std::min(across, usualScale) : usualScale;
}

void GraphCanvas::lookAt(const QPointF &point) {
  auto confine = [&](double wanted, double size, double room) {
    const double half = ((room / 2.0) - margin) / scale;
    return 2 * half >= size ? size / 2 : std::clamp(wanted, half, size - half);
  };
  centre = {confine(point.x(), shown->bounds.width(), viewport().width()),
            confine(point.y(), shown->bounds.height(), height())};
  minimap->setView(toWidget().inverted().mapRect(viewport()));
  minimap->setVisible(viewport().width() < width());
  update();
}

void GraphCanvas::zoomAround(const QPointF &point, double factor) {
  if (!shown)
    return;
  const QPointF fixed = toWidget().inverted().map(point);
  scale = std::clamp(scale * factor, std::min(fittingScale(), smallestScale), largestScale);
  zoomed = true;
  lookAt(fixed - ((point - viewport().center()) / scale));
}

void GraphCanvas::zoomBy(double factor) { zoomAround(viewport().center(), factor); }

void GraphCanvas::fit() {
  if (shown)
    zoomBy(fittingScale() / scale);
}

void GraphCanvas::paintEvent(QPaintEvent * /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  if (!shown) {
    painter.setPen(theme().muted);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, message);
    return;
  }
  painter.setTransform(toWidget());
  paintScene(painter, *shown, sizes, toWidget().inverted().mapRect(viewport()), looks);
}

void GraphCanvas::resizeEvent(QResizeEvent * /*event*/) {
  if (!shown)
    return;
  scale = zoomed ? scale : startingScale();
  lookAt(centre);
  selectNode(looks.selected);
}

} // namespace stepwell
