// What a node of the graph says, and the room that this takes.
#include "views/graph/NodeWords.h"

#include "views/common/Words.h"

#include <QFontMetricsF>

namespace stepwell {
namespace {

constexpr double widestText = 230;
constexpr size_t foldedLines = 3;

GraphScene::Line foldedLine(const proto::Snapshot &snapshot, uint32_t value) {
  const uint32_t owner = valueAt(snapshot, value).owner();
  const bool folded = !isBlockArgument(snapshot, value) && foldsIntoUsers(snapshot, owner);
  const proto::Op &op = opAt(snapshot, owner);
  // A read takes its variable, whether an island wraps it or not. A constant takes nothing.
  const bool read = folded && !opAt(snapshot, std::min(owner + 1, op.end() - 1)).operands().empty();
  const bool variable = valueType(snapshot, value).find("resource") != std::string::npos;
  const char *kind = read ? "read " : variable ? "variable " : folded ? "const " : "input ";
  return {kind + typeText(snapshot, value), folded ? owner : noIndex, true};
}

GraphScene::Node describe(const StepFacts &facts, const GraphNode &node, bool saysType) {
  const proto::Snapshot &snapshot = facts.snapshot();
  GraphScene::Node shown{.title = shortened(node.title, 120)};
  size_t ops = 0;
  size_t added = 0;
  for (const uint32_t member : node.members)
    for (uint32_t op = member; op < opAt(snapshot, member).end(); ++op, ++ops) {
      shown.mark = std::max(shown.mark, facts.marks[op]);
      added += facts.changes[op] == OpChange::Added ? 1 : 0;
      if (facts.changes[op] != OpChange::Same)
        shown.change = OpChange::Changed;
    }
  if (ops > 0 && added == ops)
    shown.change = OpChange::Added;
  if (node.kind == GraphNode::Kind::Op)
    shown.dialect = dialectOf(opName(snapshot, node.op));
  else if (node.kind == GraphNode::Kind::Group)
    shown.dialect = dialectOf(opName(snapshot, shownOp(snapshot, node.members.back())));

  if (node.kind == GraphNode::Kind::Op && opAt(snapshot, node.op).layer() != 0 &&
      symbolOf(snapshot, node.op).empty())
    shown.lines.push_back({toQt(originOf(snapshot, node.op)).section('/', -2)});
  if (node.opens)
    shown.lines.push_back(
        {countText(node.kind == GraphNode::Kind::Op ? ops - 1 : ops, "op") + " inside"});
  if (saysType && node.value != noIndex)
    shown.lines.push_back({QString(u"→ ") + typeText(snapshot, node.value)});

  // A group's constants are listed in its level.
  const size_t folded = node.kind == GraphNode::Kind::Group ? 0 : node.foldedValues.size();
  const size_t listed = folded <= foldedLines ? folded : foldedLines - 1;
  for (size_t i = 0; i < listed; ++i)
    shown.lines.push_back(foldedLine(snapshot, node.foldedValues[i]));
  if (listed < folded)
    shown.lines.push_back(
        {QObject::tr("and %1 more").arg(numberText(folded - listed)), noIndex, true});
  return shown;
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
  if (!sum.milliseconds.none())
    shown.lines.push_back({QObject::tr("Time %1").arg(toQt(timeText(sum.milliseconds)))});
  if (!macs.none())
    shown.lines.push_back({QObject::tr("MACs %1").arg(toQt(countText(macs)))});
  if (!sum.weightBytes.none())
    shown.lines.push_back({QObject::tr("Weights %1").arg(toQt(bytesText(sum.weightBytes)))});
  if (!sum.activationBytes.none())
    shown.lines.push_back(
        {QObject::tr("Activations %1").arg(toQt(bytesText(sum.activationBytes)))});
}

QSizeF measure(GraphScene::Node &node, bool opens, const NodeStyle &style) {
  const QFontMetricsF title(style.title);
  const QFontMetricsF detail(style.detail);
  node.title = title.elidedText(node.title, Qt::ElideMiddle, widestText);
  double width = title.horizontalAdvance(node.title) +
                 (node.mark == OpMark::None ? 0 : NodeStyle::badge) +
                 (opens ? NodeStyle::badge : 0);
  for (GraphScene::Line &line : node.lines) {
    line.text = detail.elidedText(line.text, Qt::ElideMiddle, widestText);
    width = std::max(width, detail.horizontalAdvance(line.text));
  }
  return {std::ceil(width) + (2 * NodeStyle::inset),
          style.titleHeight + (style.lineHeight * static_cast<double>(node.lines.size())) +
              (2 * NodeStyle::padding)};
}

} // namespace

QString typeText(const proto::Snapshot &snapshot, uint32_t value) {
  std::string_view type = valueType(snapshot, value);
  if (const size_t at = type.rfind("tensor<"); at != std::string_view::npos) {
    type.remove_prefix(at + std::string_view("tensor<").size());
    type = type.substr(0, type.find('>'));
  }
  return shortened(type, 80);
}

GraphScene::Node wordNode(const StepFacts &facts, const GraphNode &node, bool saysType,
                          const std::optional<Cost> &cost, const NodeStyle &style) {
  GraphScene::Node shown = describe(facts, node, saysType);
  if (cost)
    addCost(shown, facts.snapshot(), node, *cost);
  shown.box.setSize(measure(shown, node.opens, style));
  return shown;
}

} // namespace stepwell
