// What a step did to the nodes of a level.
#include "core/analysis/graph/Changes.h"

#include "core/analysis/graph/Levels.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"

#include <format>
#include <numeric>

namespace stepwell {
namespace {

using Row = Caption::Row;

constexpr size_t mostGhosts = 60;
constexpr size_t mostFormerOps = 4;

/// Constants, empty tensors and terminators come and go with the ops that they serve.
bool isPlumbing(const proto::Snapshot &snapshot, uint32_t op) {
  const proto::Op &row = opAt(snapshot, shownOp(snapshot, op));
  return row.constant() || row.terminator() || stringAt(snapshot, row.name()) == "tensor.empty";
}

} // namespace

GraphChanges::GraphChanges(const proto::Snapshot &former, const proto::Snapshot &after,
                           const Diff &diff)
    : before(former), after(after), captioner(before), changes(opChanges(diff, opCount(after))),
      kept(opCount(former), noIndex), parts(kept.size()) {
  for (const Diff::Run &run : diff.ops)
    std::iota(kept.begin() + run.before, kept.begin() + run.before + run.count, run.after);
  successors = kept;
  std::vector<uint32_t> lastPartEnd(kept.size());
  for (uint32_t op = 0; op < opCount(after); ++op)
    for (const uint32_t from : opAt(after, op).from()) {
      if (from >= kept.size() || op < lastPartEnd[from] ||
          (isPlumbing(after, op) && !isPlumbing(former, from) && !before.foldsIntoUsers(from)))
        continue;
      lastPartEnd[from] = opAt(after, op).end();
      ++parts[from];
      successors[from] = kept[from] != noIndex ? kept[from] : op;
    }
  findRemovals();
}

void GraphChanges::findRemovals() {
  const proto::Snapshot &snapshot = before.snapshot;
  auto isGone = [](uint32_t successor) { return successor == noIndex; };
  std::vector<uint32_t> removed;
  for (uint32_t op = 1; op < opCount(snapshot); ++op) {
    const uint32_t end = opAt(snapshot, op).end();
    if (std::all_of(successors.begin() + op, successors.begin() + end, isGone)) {
      if (!opAt(snapshot, op).terminator())
        removed.push_back(op);
      op = end - 1;
    } else if (shownOp(snapshot, op) == op && end > op + 1 && opAt(snapshot, op + 1).implicit()) {
      // A body that was never printed goes with its op.
      op = end - 1;
    }
  }
  for (const uint32_t op : removed) {
    uint32_t holder = parentOf(opAt(snapshot, op));
    while (holder != 0 && successors[holder] == noIndex)
      holder = parentOf(opAt(snapshot, holder));
    removals.push_back({op, neighbourOf(op, holder == 0 ? 0 : successors[holder])});
  }
}

/// The op within `home` that took a result of the removed one, or else that gave it an operand, or
/// else `home` itself.
uint32_t GraphChanges::neighbourOf(uint32_t removed, uint32_t home) const {
  constexpr int furthest = 16;
  const cost::Program &program = before.program;
  for (const bool downstream : {true, false}) {
    uint32_t op = removed;
    for (int hop = 0; hop < furthest && op != noIndex; ++hop) {
      const proto::Op &row = program.op(op);
      if (!downstream)
        op = program.definer(program.operand(shownOp(before.snapshot, op), 0));
      else if (row.result_count() > 0 && !program.users(row.first_value()).empty())
        op = program.users(row.first_value()).front();
      else
        break;
      for (uint32_t now = op == noIndex ? noIndex : successors[shownOp(before.snapshot, op)];
           now != noIndex; now = parentOf(opAt(after, now)))
        if (parentOf(opAt(after, now)) == home)
          return now;
    }
  }
  return home;
}

std::vector<uint32_t> GraphChanges::replacedBy(uint32_t op) const {
  std::vector<uint32_t> replaced;
  for (const uint32_t from : opAt(after, op).from())
    if (from < kept.size() && kept[from] == noIndex && !isPlumbing(before.snapshot, from))
      replaced.push_back(from);
  return replaced;
}

void GraphChanges::annotate(GraphNode &node) const {
  size_t ops = 0;
  size_t added = 0;
  forEachOp(after, node.members, [&](uint32_t op) {
    ++ops;
    added += changes[op] == OpChange::Added ? 1 : 0;
    if (changes[op] != OpChange::Same)
      node.change = NodeChange::Changed;
  });
  if (ops > 0 && added == ops)
    node.change = NodeChange::Added;
  if (node.kind != GraphNode::Kind::Op && node.kind != GraphNode::Kind::Group)
    return;

  std::set<uint32_t> replaced;
  for (const uint32_t member : node.members)
    for (const uint32_t from : replacedBy(shownOp(after, member)))
      replaced.insert(from);
  std::vector<std::string> names;
  for (const uint32_t from : replaced)
    addOnce(names, printable(before.program.name(from)));
  std::string label = "was";
  if (node.kind == GraphNode::Kind::Op && !replaced.empty()) {
    // An op that is still itself, and has taken in another, is a merger too.
    if (replaced.size() + (changes[node.op] == OpChange::Added ? 0 : 1) > 1) {
      node.change = NodeChange::Merged;
      label = changes[node.op] == OpChange::Added ? "was" : "took in";
    } else if (const uint32_t count = parts[*replaced.begin()]; count > 1) {
      node.change = NodeChange::Split;
      label = std::format("1 of {} from", count);
    }
  }
  for (size_t i = 0; i < std::min(names.size(), mostFormerOps); ++i)
    node.caption.rows.push_back({Row::Kind::Former, label, names[i]});
  if (names.size() > mostFormerOps)
    node.caption.rows.push_back(
        {.kind = Row::Kind::Note,
         .value = std::format("and {} more", names.size() - mostFormerOps)});
}

void GraphChanges::annotate(Graph &graph) {
  for (GraphNode &node : graph.nodes)
    annotate(node);
  const bool whole = graph.level.members == childrenOf(after, graph.level.container);
  std::vector<uint32_t> removed;
  std::map<uint32_t, size_t> removedWithin;
  for (const auto &[op, neighbour] : removals) {
    const uint32_t index = nodeOf(after, graph, neighbour);
    if (index == noIndex) {
      if (whole && neighbour == graph.level.container)
        removed.push_back(op);
      continue;
    }
    // A neighbour that was the op's home holds it.
    const GraphNode &node = graph.nodes[index];
    const uint32_t parent = parentOf(before.program.op(op));
    if (hides(after, node, neighbour) || (node.opens && successors[parent] == neighbour))
      ++removedWithin[index];
    else
      removed.push_back(op);
  }
  for (const auto &[index, count] : removedWithin) {
    GraphNode &node = graph.nodes[index];
    node.change = node.change == NodeChange::Same ? NodeChange::Changed : node.change;
    node.caption.rows.push_back({Row::Kind::Former, "lost", counted(count, "op")});
  }
  addGhosts(graph, removed);
}

void GraphChanges::addGhosts(Graph &graph, const std::vector<uint32_t> &removed) {
  const cost::Program &program = before.program;
  std::map<uint32_t, uint32_t> ghosts;
  size_t constants = 0;
  size_t others = 0;
  for (const uint32_t op : removed) {
    if (const bool constant = before.foldsIntoUsers(op); constant || ghosts.size() == mostGhosts) {
      ++(constant ? constants : others);
      continue;
    }
    const Graph alone = buildGraph(before, {"", parentOf(program.op(op)), {op}, true});
    Caption caption = captioner.captionOf(alone.nodes.front());
    caption.mainOp = noIndex;
    for (Row &row : caption.rows)
      row.op = noIndex;
    ghosts[op] = graph.nodes.size();
    graph.nodes.push_back({.kind = GraphNode::Kind::Ghost,
                           .title = alone.nodes.front().title,
                           .caption = std::move(caption),
                           .change = NodeChange::Removed});
  }
  for (const auto &[count, noun] : {std::pair(constants, "constant"), {others, "more op"}})
    if (count > 0)
      graph.nodes.push_back({.kind = GraphNode::Kind::Ghost,
                             .title = counted(count, noun),
                             .caption = {counted(count, noun)},
                             .change = NodeChange::Removed});

  auto nodeFor = [&](uint32_t op) {
    if (const auto next = ghosts.upper_bound(op);
        next != ghosts.begin() && op < program.op(std::prev(next)->first).end())
      return std::prev(next)->second;
    const uint32_t now = successors[shownOp(before.snapshot, op)];
    const uint32_t node = now == noIndex ? noIndex : nodeOf(after, graph, now);
    return before.foldsIntoUsers(op) ? noIndex : node;
  };
  auto sourceOf = [&](uint32_t value) {
    const uint32_t owner = valueAt(before.snapshot, value).owner();
    if (!isBlockArgument(before.snapshot, value))
      return nodeFor(owner);
    if (kept[owner] == noIndex)
      return noIndex;
    const uint32_t now =
        opAt(after, kept[owner]).first_value() + value - program.op(owner).first_value();
    const auto input = std::ranges::find_if(graph.nodes, [&](const GraphNode &node) {
      return node.kind == GraphNode::Kind::Input && node.value == now;
    });
    return input == graph.nodes.end() ? noIndex
                                      : static_cast<uint32_t>(input - graph.nodes.begin());
  };
  std::set<std::pair<uint32_t, uint32_t>> links;
  for (const auto &[ghost, node] : ghosts) {
    forEachOp(before.snapshot, {ghost}, [&, node = node](uint32_t op) {
      for (const uint32_t value : program.op(op).operands())
        links.emplace(sourceOf(value), node);
    });
    const proto::Op &row = program.op(ghost);
    for (uint32_t i = 0; i < row.result_count(); ++i)
      for (const uint32_t user : program.users(row.first_value() + i))
        links.emplace(node, nodeFor(user));
  }
  for (const auto &[from, to] : links)
    if (from != to && from != noIndex && to != noIndex)
      graph.edges.push_back({.from = from, .to = to, .ghost = true});
}

} // namespace stepwell
