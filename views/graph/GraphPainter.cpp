// Paints a graph scene, on screen or on any other device.
#include "views/graph/GraphPainter.h"

#include "views/common/Theme.h"

#include <QPainter>

#include <array>

namespace stepwell {
namespace {

using LineKind = Caption::Row::Kind;

constexpr double radius = 5;
constexpr int textFlags = Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine;

QColor mixed(const QColor &from, const QColor &to, double share) {
  auto mix = [&](float a, float b) { return std::lerp(a, b, static_cast<float>(share)); };
  return QColor::fromRgbF(mix(from.redF(), to.redF()), mix(from.greenF(), to.greenF()),
                          mix(from.blueF(), to.blueF()));
}

QColor categoryColour(OpCategory category) {
  // As hue and saturation, in the order of the categories.
  static constexpr std::array<std::pair<int, int>, 10> tones{{{215, 20},
                                                              {200, 55},
                                                              {88, 90},
                                                              {305, 80},
                                                              {240, 60},
                                                              {275, 140},
                                                              {175, 140},
                                                              {130, 120},
                                                              {192, 190},
                                                              {216, 200}}};
  const auto [hue, saturation] = tones[static_cast<size_t>(category)];
  return QColor::fromHsl(hue, saturation, theme().dark ? 150 : 120);
}

QColor changeColour(NodeChange change) {
  switch (change) {
  case NodeChange::Same:
    return mixed(theme().border, theme().faint, 0.6);
  case NodeChange::Changed:
    return theme().accent;
  case NodeChange::Added:
    return theme().good;
  case NodeChange::Removed:
    return theme().gone;
  default:
    return theme().type;
  }
}

/// The shapes of the window's icons, as lines, so that they scale and export.
void paintMark(QPainter &painter, OpMark mark, const QPointF &at) {
  painter.setPen(QPen(markColour(mark), 1.3));
  painter.setBrush(Qt::NoBrush);
  if (mark == OpMark::Stuck)
    painter.drawPolygon(QPolygonF({{0, -6}, {6.5, 5.5}, {-6.5, 5.5}}).translated(at));
  else
    painter.drawEllipse(at, 6, 6);
  if (mark == OpMark::Blamed) {
    painter.drawLine(at - QPointF(2.5, 2.5), at + QPointF(2.5, 2.5));
    painter.drawLine(at - QPointF(2.5, -2.5), at + QPointF(2.5, -2.5));
    return;
  }
  const double up = mark == OpMark::Stuck ? 1 : -1;
  painter.drawLine(at - QPointF(0, 1.8 * up), at + QPointF(0, 0.8 * up));
  painter.drawPoint(at + QPointF(0, 3.2 * up));
}

class NodePainter {
public:
  NodePainter(QPainter &painter, const GraphScene &scene, uint32_t index, const NodeStyle &style,
              Colouring colouring)
      : painter(painter), scene(scene), node(scene.graph().nodes[index]), shown(scene.nodes[index]),
        style(style), colour(nodeColour(scene, index, colouring)) {}

  void paint(bool selected) {
    paintFrame(selected);
    paintHeader();
    for (size_t i = 0; i < shown.lines.size(); ++i)
      paintLine(shown.lines[i], lineBox(shown, i, style));
  }

private:
  bool isGhost() const { return node.kind == GraphNode::Kind::Ghost; }

  void paintFrame(bool selected) {
    const bool port = node.kind == GraphNode::Kind::Input || node.kind == GraphNode::Kind::Output;
    const bool marked = shown.mark >= OpMark::Stuck;
    const double corner = port ? style.headerHeight / 2 : radius;
    QPen outline(port ? theme().faint : mixed(theme().base, colour, 0.75), 1,
                 isGhost() ? Qt::DashLine : Qt::SolidLine);
    if (marked)
      outline = QPen(markColour(shown.mark), shown.expanded ? 1 : 1.6);
    const QColor body = port || shown.expanded ? theme().window : theme().base;
    painter.setPen(outline);
    painter.setBrush(body);
    if (node.opens && !shown.expanded)
      painter.drawRoundedRect(shown.box.translated(3, 3), corner, corner);
    painter.setPen(Qt::NoPen);
    painter.setBrush(body);
    painter.drawRoundedRect(shown.box, corner, corner);
    if (!port) {
      const QColor band =
          marked && !shown.expanded
              ? mixed(theme().base, markColour(shown.mark), theme().dark ? 0.26 : 0.17)
              : mixed(body, colour, isGhost() || shown.expanded ? 0.12 : 0.28);
      const QRectF header(shown.box.topLeft(), QSizeF(shown.box.width(), style.headerHeight));
      painter.setBrush(band);
      painter.drawRoundedRect(header, corner, corner);
      if (shown.box.height() > header.height())
        painter.fillRect(header.adjusted(0, corner, 0, 0), band);
    }
    painter.setBrush(Qt::NoBrush);
    painter.setPen(outline);
    painter.drawRoundedRect(shown.box, corner, corner);
    // Outside the outline, so that a selected node keeps its mark.
    if (selected) {
      painter.setPen(QPen(theme().accent, 2));
      painter.drawRoundedRect(shown.box.adjusted(-2, -2, 2, 2), corner + 2, corner + 2);
    }
  }

  void paintHeader() {
    QRectF room(shown.box.left() + NodeStyle::inset, shown.box.top(),
                shown.box.width() - NodeStyle::inset - 6, style.headerHeight);
    painter.setFont(style.title);
    painter.setPen(isGhost() ? theme().muted : theme().text);
    painter.drawText(room, textFlags, shown.title);
    auto take = [&](double width) {
      room.setRight(room.right() - width);
      return QRectF(room.right(), room.top(), width, room.height());
    };
    if (!shown.key.empty()) {
      const QPointF at = take(NodeStyle::badge).center();
      painter.setPen(QPen(theme().muted, 1.3));
      painter.drawLine(at - QPointF(4, 0), at + QPointF(4, 0));
      if (!shown.expanded)
        painter.drawLine(at - QPointF(0, 4), at + QPointF(0, 4));
    }
    painter.setFont(style.detail);
    const QFontMetricsF metrics(style.detail);
    if (shown.mark != OpMark::None) {
      painter.setPen(markColour(shown.mark));
      painter.drawText(take(metrics.horizontalAdvance(shown.count) + 2), textFlags, shown.count);
      paintMark(painter, shown.mark, take(NodeStyle::badge).center());
    }
    if (!shown.tag.isEmpty()) {
      const QRectF tag = take(metrics.horizontalAdvance(shown.tag) + 12).adjusted(0, 4, -3, -4);
      painter.setPen(Qt::NoPen);
      painter.setBrush(changeColour(node.change));
      painter.drawRoundedRect(tag, 3, 3);
      painter.setPen(theme().base);
      painter.drawText(tag, textFlags | Qt::AlignHCenter, shown.tag);
    }
  }

  void paintLine(const GraphScene::Line &line, QRectF box) {
    QColor ink = line.kind == LineKind::Note || isGhost() ? theme().muted : theme().text;
    if (line.kind == LineKind::Callee)
      ink = theme().accent;
    else if (line.kind == LineKind::Former)
      ink = theme().gone;
    OpMark mark = line.kind == LineKind::Message ? OpMark::Blamed : OpMark::None;
    if (line.kind == LineKind::Code)
      mark = scene.facts->marked.ops.within(line.op, opAt(scene.facts->snapshot(), line.op).end())
                 .gravest();
    const QRectF band = box.adjusted(3 - NodeStyle::inset, 0, NodeStyle::inset - 3, 0);
    if (mark != OpMark::None) {
      ink = markColour(mark);
      painter.fillRect(band, mark == OpMark::Blamed ? theme().errorFill : theme().warningFill);
    } else if (line.kind == LineKind::Operand) {
      painter.fillRect(band, theme().window);
    }
    painter.setFont(line.kind == LineKind::Code ? style.code : style.detail);
    if (!line.label.isEmpty()) {
      painter.setPen(theme().muted);
      painter.drawText(box, textFlags, line.label);
      box.setLeft(box.left() + shown.labelWidth);
    }
    painter.setPen(ink);
    painter.drawText(box, textFlags, line.text);
  }

  QPainter &painter;
  const GraphScene &scene;
  const GraphNode &node;
  const GraphScene::Node &shown;
  const NodeStyle &style;
  QColor colour;
};

void paintNode(QPainter &painter, const GraphScene &scene, uint32_t index, const NodeStyle &style,
               const GraphLook &look, bool readable) {
  const GraphScene::Node &node = scene.nodes[index];
  const bool lit = index == look.selected || (index < look.lit.size() && look.lit[index]);
  if (readable)
    NodePainter(painter, scene, index, style, look.colouring).paint(lit);
  else if (node.expanded)
    painter.fillRect(node.box, lit ? theme().selection : theme().hover);
  else if (node.mark >= OpMark::Stuck)
    painter.fillRect(node.box, markColour(node.mark));
  else
    painter.fillRect(node.box, lit ? theme().text : nodeColour(scene, index, look.colouring));
}

/// The colour and the line of an edge.
std::pair<QColor, Qt::PenStyle> lookOf(const GraphEdge &edge) {
  using enum GraphEdge::Kind;
  if (edge.ghost)
    return {theme().gone, Qt::DashLine};
  switch (edge.kind) {
  case Data:
    return {theme().faint, Qt::SolidLine};
  case Control:
    return {theme().muted, Qt::DotLine};
  case Call:
    return {theme().faint, Qt::DashLine};
  case Read:
    return {theme().type, Qt::SolidLine};
  case Update:
    return {theme().symbol, Qt::SolidLine};
  case Branch:
    return {theme().muted, Qt::SolidLine};
  case Back:
    return {theme().accent, Qt::DashLine};
  default:
    return {theme().symbol, Qt::DashLine};
  }
}

void paintEdge(QPainter &painter, const GraphScene &scene, size_t index, uint32_t selected,
               bool readable) {
  const GraphEdge &link = scene.graph().edges[index];
  const GraphScene::Edge &edge = scene.edges[index];
  const bool lit = link.from == selected || link.to == selected;
  const auto [ink, line] = lookOf(link);
  const QColor colour = lit && link.kind == GraphEdge::Kind::Data ? theme().accent : ink;
  // A pen of no width is one pixel wide at any scale, and far quicker than any other.
  const bool bold = readable && (lit || link.kind == GraphEdge::Kind::Back);
  const double usual = painter.transform().m11() > 1 ? 1 : 0;
  painter.strokePath(edge.path, QPen(colour, bold ? 1.8 : usual, line));
  if (!readable)
    return;
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawPolygon(edge.arrow);
}

/// On a ground of its own, for the rare edge that the layout leads across it.
void paintLabel(QPainter &painter, const GraphScene &scene, size_t index) {
  const GraphEdge &link = scene.graph().edges[index];
  const GraphScene::Edge &edge = scene.edges[index];
  painter.setPen(link.kind == GraphEdge::Kind::Data ? theme().muted : lookOf(link).first);
  auto write = [&](const QRectF &box, const QString &text) {
    if (text.isEmpty())
      return;
    painter.fillRect(box.adjusted(-1, 1, 1, -1), edge.framed ? theme().window : theme().base);
    painter.drawText(box, textFlags | Qt::AlignHCenter, text);
  };
  write(edge.labelBox, edge.label);
  const QPointF behindArrow = edge.arrow[1] + edge.arrow[2] - edge.arrow[0];
  write(QRectF(behindArrow - QPointF(4, 7), QSizeF(8, 14)), edge.ordinal);
}

} // namespace

QRectF lineBox(const GraphScene::Node &node, size_t line, const NodeStyle &style) {
  return {node.box.left() + NodeStyle::inset,
          node.box.top() + style.headerHeight + NodeStyle::padding +
              (style.lineHeight * static_cast<double>(line)),
          node.box.width() - (2 * NodeStyle::inset), style.lineHeight};
}

QRectF toggleBox(const GraphScene::Node &node, const NodeStyle &style) {
  return {node.box.right() - NodeStyle::badge - 6, node.box.top(), NodeStyle::badge + 6,
          style.headerHeight};
}

QColor nodeColour(const GraphScene &scene, uint32_t node, Colouring colouring) {
  const GraphScene::Node &shown = scene.nodes[node];
  switch (colouring) {
  case Colouring::Category:
    return categoryColour(scene.graph().nodes[node].caption.category);
  case Colouring::Dialect:
    return shown.dialect.empty() ? theme().faint : dialectColour(shown.dialect);
  case Colouring::Change:
    return changeColour(scene.graph().nodes[node].change);
  case Colouring::Error:
    return mixed(theme().border, theme().error, shown.heat);
  case Colouring::Cost:
    break;
  }
  return mixed(theme().border, theme().type, std::sqrt(shown.heat));
}

void paintScene(QPainter &painter, const GraphScene &scene, const NodeStyle &style,
                const QRectF &area, const GraphLook &look) {
  const bool readable = painter.transform().m11() >= readableScale;
  painter.setRenderHint(QPainter::Antialiasing, readable);
  auto paintNodes = [&](bool frames) {
    for (uint32_t i = 0; i < scene.nodes.size(); ++i)
      if (scene.nodes[i].expanded == frames &&
          scene.nodes[i].box.adjusted(-4, -4, 4, 4).intersects(area))
        paintNode(painter, scene, i, style, look, readable);
  };
  paintNodes(/*frames=*/true);
  painter.setFont(style.detail);
  for (size_t i = 0; i < scene.edges.size(); ++i)
    if (scene.edges[i].bounds.intersects(area))
      paintEdge(painter, scene, i, look.selected, readable);
  for (size_t i = 0; readable && i < scene.edges.size(); ++i)
    if (scene.edges[i].bounds.intersects(area))
      paintLabel(painter, scene, i);
  paintNodes(/*frames=*/false);
}

} // namespace stepwell
