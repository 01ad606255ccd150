// Sets a node's caption in type, and measures the room that this takes.
#include "views/graph/NodeWords.h"

#include "views/common/Words.h"

#include <QFontMetricsF>
#include <QTextLayout>

namespace stepwell {
namespace {

using Kind = Caption::Row::Kind;

constexpr double widestText = 250;
constexpr double widestCode = 400;
constexpr int mostMessageLines = 3;

void addMessage(GraphScene::Node &shown, const Caption::Row &row, const NodeStyle &style) {
  const QString text = toQt(row.value);
  QTextLayout layout(text, style.detail);
  layout.beginLayout();
  for (int count = 1; count <= mostMessageLines; ++count) {
    QTextLine line = layout.createLine();
    if (!line.isValid())
      break;
    line.setLineWidth(widestText);
    const QString part =
        text.mid(line.textStart(), count < mostMessageLines ? line.textLength() : -1);
    shown.lines.push_back({Kind::Message, {}, part.trimmed(), row.op});
  }
  layout.endLayout();
}

/// The heat is left as a count, for the scene to scale.
void addCost(GraphScene::Node &shown, const proto::Snapshot &snapshot, const GraphNode &node,
             const Cost &cost) {
  OpCost sum;
  Figure macs;
  for (const uint32_t member : node.members) {
    macs += cost.macsWithin[member];
    for (uint32_t op = member; op < opAt(snapshot, member).end(); ++op)
      sum += cost.ops[op];
  }
  const double nanoseconds = sum.milliseconds.value * 1e6;
  shown.heat = cost.total.milliseconds.none() ? macs.value : nanoseconds;
  auto add = [&](const QString &label, const Figure &figure, const std::string &text) {
    if (!figure.none())
      shown.lines.push_back({Kind::Attribute, label, toQt(text)});
  };
  add(QObject::tr("Time"), sum.milliseconds, timeText(sum.milliseconds));
  add(QObject::tr("MACs"), macs, countText(macs));
  add(QObject::tr("Weights"), sum.weightBytes, bytesText(sum.weightBytes));
  add(QObject::tr("Activations"), sum.activationBytes, bytesText(sum.activationBytes));
}

/// A node has the worst figures of its ops. Its heat rises with the logarithm of the error, from
/// that of a float's rounding to 1.
void addError(GraphScene::Node &shown, const proto::Snapshot &snapshot, const GraphNode &node,
              const OpFigures &figures) {
  std::optional<double> error;
  size_t nans = 0;
  forEachOp(snapshot, node.members, [&](uint32_t op) {
    const auto figure = figures.find(op);
    if (figure == figures.end())
      return;
    nans = std::max(nans, figure->second.nans);
    if (const auto &difference = figure->second.difference)
      error = std::max(error.value_or(0), difference->relativeL2);
  });
  if (error) {
    shown.heat = std::clamp(1 + (std::log10(*error) / 6), 0.0, 1.0);
    shown.lines.push_back({Kind::Attribute, QObject::tr("Error"), QString::number(*error, 'g', 2)});
  }
  if (nans > 0) {
    shown.heat = 1;
    shown.lines.push_back({Kind::Attribute, QObject::tr("NaNs"), numberText(nans)});
  }
}

QSizeF measure(GraphScene::Node &node, bool opens, bool block, const NodeStyle &style) {
  const QFontMetricsF title(style.title);
  const QFontMetricsF detail(style.detail);
  const QFontMetricsF code(style.code);
  node.title = title.elidedText(node.title, Qt::ElideMiddle, block ? widestCode : widestText + 50);
  double width = title.horizontalAdvance(node.title) + (opens ? NodeStyle::badge : 0);
  if (node.mark != OpMark::None)
    width += NodeStyle::badge + 6 + detail.horizontalAdvance(node.count);
  if (!node.tag.isEmpty())
    width += detail.horizontalAdvance(node.tag) + 16;
  for (GraphScene::Line &line : node.lines) {
    line.label = detail.elidedText(line.label, Qt::ElideMiddle, widestText / 2);
    if (!line.label.isEmpty())
      node.labelWidth = std::max(node.labelWidth, detail.horizontalAdvance(line.label) + 8);
  }
  for (GraphScene::Line &line : node.lines) {
    const bool isCode = line.kind == Kind::Code;
    const QFontMetricsF &metrics = isCode ? code : detail;
    line.text =
        metrics.elidedText(line.text, line.kind == Kind::Note ? Qt::ElideMiddle : Qt::ElideRight,
                           isCode ? widestCode : widestText + 1);
    width = std::max(width, metrics.horizontalAdvance(line.text) +
                                (line.label.isEmpty() ? 0 : node.labelWidth));
  }
  const auto lines = static_cast<double>(node.lines.size());
  return {std::ceil(width) + (2 * NodeStyle::inset),
          style.headerHeight +
              (lines > 0 ? (style.lineHeight * lines) + (2 * NodeStyle::padding) : 0)};
}

} // namespace

GraphScene::Node wordNode(const StepFacts &facts, const GraphNode &node,
                          const std::optional<Cost> &cost, const OpFigures *figures,
                          const NodeStyle &style) {
  GraphScene::Node shown{.title = toQt(node.caption.title), .mark = node.marks.gravest()};
  if (node.marks.marked > 1 || (node.marks.marked == 1 && node.opens))
    shown.count = numberText(node.marks.marked);
  if (shown.mark == OpMark::None && facts.sources.audited)
    forEachOp(facts.snapshot(), node.members, [&](uint32_t op) {
      shown.mark = facts.marks[op] == OpMark::Lacking ? OpMark::Lacking : shown.mark;
    });
  if (node.change != NodeChange::Same)
    shown.tag = toQt(toText(node.change));
  if (node.caption.mainOp != noIndex)
    shown.dialect = dialectOf(opName(facts.snapshot(), node.caption.mainOp));
  for (const Caption::Row &row : node.caption.rows)
    if (row.kind == Kind::Message)
      addMessage(shown, row, style);
    else
      shown.lines.push_back({row.kind, toQt(row.label), toQt(row.value), row.op});
  if (cost)
    addCost(shown, facts.snapshot(), node, *cost);
  if (figures)
    addError(shown, facts.snapshot(), node, *figures);
  shown.box.setSize(measure(shown, node.opens, node.kind == GraphNode::Kind::Block, style));
  return shown;
}

} // namespace stepwell
