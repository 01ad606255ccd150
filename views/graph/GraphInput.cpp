// What the mouse and the keys do on a GraphCanvas.
#include "core/ir/Help.h"
#include "views/common/Words.h"
#include "views/graph/GraphCanvas.h"

#include <QApplication>
#include <QMouseEvent>

#include <numeric>

namespace stepwell {

uint32_t GraphCanvas::nodeAt(const QPointF &point) const {
  // From the last, as a frame comes before what it holds.
  for (uint32_t node = shown ? shown->nodes.size() : 0; node-- > 0;)
    if (nodeBox(node).contains(point))
      return node;
  return noIndex;
}

const GraphScene::Line *GraphCanvas::lineAt(uint32_t node, const QPointF &scenePoint) const {
  for (size_t i = 0; node != noIndex && i < shown->nodes[node].lines.size(); ++i)
    if (lineBox(shown->nodes[node], i, sizes).contains(scenePoint))
      return &shown->nodes[node].lines[i];
  return nullptr;
}

void GraphCanvas::pick(uint32_t node, const QPointF &scenePoint) {
  selectNode(node);
  const GraphScene::Line *line = lineAt(node, scenePoint);
  if (line != nullptr && line->op != noIndex && line->kind != Caption::Row::Kind::Callee)
    emit picked(line->op);
  else
    emit picked(node == noIndex ? noIndex : shown->graph().nodes[node].op);
}

void GraphCanvas::pickNeighbour(bool downstream) {
  const uint32_t selected = looks.selected;
  if (selected == noIndex)
    return pickBeside(0);
  for (const GraphEdge &edge : shown->graph().edges)
    if ((downstream ? edge.from : edge.to) == selected)
      return pick(downstream ? edge.to : edge.from);
  pickBeside(downstream ? 1 : -1);
}

/// Goes through all nodes in reading order, so that the keys reach each one.
void GraphCanvas::pickBeside(int direction) {
  std::vector<uint32_t> order(shown->nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t node) {
    const QRectF &box = shown->nodes[node].box;
    return std::pair(std::lround(shown->nodes[node].expanded ? box.top() : box.center().y()),
                     box.left());
  });
  const size_t at = std::ranges::find(order, looks.selected) - order.begin();
  if (const size_t next = at == order.size() ? 0 : at + direction; next < order.size())
    pick(order[next]);
}

QString GraphCanvas::tipAt(const QPointF &point) const {
  if (!shown)
    return {};
  const proto::Snapshot &snapshot = shown->facts->snapshot();
  const QPointF at = toWidget().inverted().map(point);
  const uint32_t index = nodeAt(point);
  QPainterPathStroker stroker;
  stroker.setWidth(8 / scale);
  for (size_t i = 0; (index == noIndex || shown->nodes[index].expanded) && i < shown->edges.size();
       ++i)
    if (const GraphScene::Edge &edge = shown->edges[i];
        shown->graph().edges[i].value != noIndex && edge.bounds.contains(at) &&
        (edge.labelBox.contains(at) || stroker.createStroke(edge.path).contains(at)))
      return shortened(valueType(snapshot, shown->graph().edges[i].value), 300);
  if (index == noIndex)
    return {};
  const GraphNode &node = shown->graph().nodes[index];
  QStringList lines{toQt(node.title)};
  if (node.kind == GraphNode::Kind::Op)
    lines << toQt(originOf(snapshot, node.op)) << toQt(helpFor(opName(snapshot, node.op)))
          << markText(*shown->facts, node.op);
  if (const GraphScene::Line *line = lineAt(index, at); line != nullptr)
    for (const Caption::Row &row : node.caption.rows)
      if (row.kind == line->kind && row.op == line->op && row.kind != Caption::Row::Kind::Note &&
          (row.op != noIndex || toQt(row.label) == line->label))
        lines << (toQt(row.label) + ' ' + toQt(row.value)).trimmed();
  if (node.opens && node.marks.marked > 0)
    lines << tr("It holds %1.").arg(marksText(node.marks));
  if (node.opens)
    lines << tr("Space expands or collapses it. A double-click goes into it.");
  lines.removeAll(QString());
  return lines.join('\n');
}

void GraphCanvas::mousePressEvent(QMouseEvent *event) {
  grabbedAt = event->position();
  dragged = false;
}

void GraphCanvas::mouseMoveEvent(QMouseEvent *event) {
  const QPointF moved = event->position() - grabbedAt;
  if (!shown || (!dragged && moved.manhattanLength() < QApplication::startDragDistance()))
    return;
  dragged = true;
  grabbedAt = event->position();
  setCursor(Qt::ClosedHandCursor);
  lookAt(centre - (moved / scale));
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent *event) {
  unsetCursor();
  if (!shown || dragged || event->button() != Qt::LeftButton)
    return;
  const uint32_t node = nodeAt(event->position());
  const QPointF at = toWidget().inverted().map(event->position());
  if (node != noIndex && !shown->nodes[node].key.empty() &&
      toggleBox(shown->nodes[node], sizes).contains(at))
    emit toggled(node);
  else
    pick(node, at);
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent *event) {
  dragged = true; // The release that follows must not pick in the level that opens.
  const uint32_t node = nodeAt(event->position());
  const GraphScene::Line *line = lineAt(node, toWidget().inverted().map(event->position()));
  if (node != noIndex)
    emit opened(node,
                line != nullptr && line->kind == Caption::Row::Kind::Callee ? line->op : noIndex);
}

void GraphCanvas::wheelEvent(QWheelEvent *event) {
  const QPointF turned = event->angleDelta();
  if (event->modifiers().testFlag(Qt::ControlModifier))
    zoomAround(event->position(), std::pow(1.0015, turned.y()));
  else if (shown)
    lookAt(
        centre -
        ((event->modifiers().testFlag(Qt::ShiftModifier) ? turned.transposed() : turned) / scale));
}

bool GraphCanvas::pan(int key) {
  static const std::map<int, QPointF> ways{
      {Qt::Key_Left, {-0.2, 0}}, {Qt::Key_Right, {0.2, 0}},   {Qt::Key_Up, {0, -0.2}},
      {Qt::Key_Down, {0, 0.2}},  {Qt::Key_PageUp, {0, -0.9}}, {Qt::Key_PageDown, {0, 0.9}}};
  const auto way = ways.find(key);
  if (way != ways.end())
    lookAt(centre + (QPointF(way->second.x() * width(), way->second.y() * height()) / scale));
  return way != ways.end();
}

void GraphCanvas::keyPressEvent(QKeyEvent *event) {
  if (!shown)
    return QWidget::keyPressEvent(event);
  if (event->modifiers().testFlag(Qt::ShiftModifier) && pan(event->key()))
    return;
  switch (event->key()) {
  case Qt::Key_Left:
  case Qt::Key_Right:
    return pickBeside(event->key() == Qt::Key_Right ? 1 : -1);
  case Qt::Key_Space:
    if (looks.selected != noIndex)
      emit toggled(looks.selected);
    return;
  case Qt::Key_Up:
  case Qt::Key_Down:
    return pickNeighbour(event->key() == Qt::Key_Down);
  case Qt::Key_Plus:
  case Qt::Key_Equal:
    return zoomBy(1.25);
  case Qt::Key_Minus:
    return zoomBy(0.8);
  case Qt::Key_0:
    return fit();
  case Qt::Key_Return:
  case Qt::Key_Enter:
    if (looks.selected != noIndex)
      emit opened(looks.selected, noIndex);
    return;
  case Qt::Key_Backspace:
    return emit leaveRequested();
  default:
    if (!pan(event->key()))
      QWidget::keyPressEvent(event);
  }
}

} // namespace stepwell
