// Which level of the graph to show.
#include "core/analysis/graph/GraphPaths.h"

#include <algorithm>
#include <set>

namespace stepwell {
namespace {

/// The function to which `function` hands all its work, or else `function` itself.
uint32_t delegateOf(const proto::Snapshot &snapshot, uint32_t function) {
  constexpr uint32_t largestWrapper = 24;
  const uint32_t size = opAt(snapshot, function).end() - function;
  if (size > largestWrapper)
    return function;
  std::vector<std::string_view> callees;
  for (uint32_t op = function + 1; op < function + size; ++op)
    if (opName(snapshot, op).ends_with("PartitionedCall"))
      callees.push_back(attributeOf(snapshot, op, "f"));
    else if (opName(snapshot, op) == "func.call" &&
             originOf(snapshot, op).find("PartitionedCall") != std::string::npos)
      callees.push_back(attributeOf(snapshot, op, "callee"));
  if (callees.size() == 1 && callees[0].starts_with('@'))
    for (const uint32_t op : childrenOf(snapshot, 0))
      if (symbolOf(snapshot, op) == callees[0].substr(1))
        return op;
  return function;
}

/// The entry function. A module without one, such as one of kernels, opens at the symbol with a
/// body that is most likely the model.
uint32_t functionToOpen(const cost::Program &program, std::string_view name) {
  const proto::Snapshot &snapshot = program.snapshot;
  const uint32_t entry = program.entry(name);
  uint32_t best = 0;
  std::pair<int, uint32_t> bestRank{-1, 0};
  for (const uint32_t op : childrenOf(snapshot, 0)) {
    const uint32_t size = opAt(snapshot, op).end() - op;
    if (size == 1 || symbolOf(snapshot, op).empty())
      continue;
    const bool visible = attributeOf(snapshot, op, "sym_visibility") != "\"private\"";
    const bool isMain = symbolOf(snapshot, op) == "main";
    const std::pair rank{answersTo(snapshot, op, name) ? 4
                         : op == entry                 ? 3
                         : isMain                      ? 2
                                                       : int{visible},
                         size};
    if (rank > bestRank) {
      best = op;
      bestRank = rank;
    }
  }
  // A SavedModel wraps its signatures in calls. The bound guards against recursion.
  for (int depth = 0; depth < 4 && best != 0; ++depth)
    best = delegateOf(snapshot, best);
  return best;
}

/// From the op that defines to the op that uses, or that has the user nested in it.
std::vector<std::pair<uint32_t, uint32_t>> linksWithin(const proto::Snapshot &snapshot,
                                                       uint32_t container) {
  std::vector<std::pair<uint32_t, uint32_t>> links;
  for (const uint32_t member : childrenOf(snapshot, container))
    for (uint32_t op = member; op < opAt(snapshot, member).end(); ++op)
      for (const uint32_t value : opAt(snapshot, op).operands())
        if (const uint32_t owner = valueAt(snapshot, value).owner();
            owner != member && parentOf(opAt(snapshot, owner)) == container)
          links.emplace_back(owner, member);
  return links;
}

/// The ops beside `op` that feed it or that it feeds, the nearest first. For an op with no line of
/// its own, the op around it counts.
GraphLevel levelAround(const proto::Snapshot &snapshot, uint32_t op) {
  constexpr size_t reach = 3;
  const std::string title = "around " + opName(snapshot, op);
  while (opAt(snapshot, op).implicit() && parentOf(opAt(snapshot, op)) != 0)
    op = parentOf(opAt(snapshot, op));
  const uint32_t container = parentOf(opAt(snapshot, op));
  const auto links = linksWithin(snapshot, container);

  std::set<uint32_t> members{op};
  std::set<uint32_t> upstream{op};
  std::set<uint32_t> downstream{op};
  for (size_t hop = 0; hop < reach; ++hop) {
    const std::set<uint32_t> above = std::exchange(upstream, {});
    const std::set<uint32_t> below = std::exchange(downstream, {});
    for (const auto &[from, to] : links) {
      if (above.contains(to) && members.size() < smallLevel && members.insert(from).second)
        upstream.insert(from);
      if (below.contains(from) && members.size() < smallLevel && members.insert(to).second)
        downstream.insert(to);
    }
  }
  return {title, container, {members.begin(), members.end()}, true};
}

} // namespace

std::vector<Graph> graphsDownTo(const GraphSource &source, uint32_t op, Granularity grain) {
  const proto::Snapshot &snapshot = source.snapshot;
  std::vector<Graph> graphs{buildGraph(source, levelInside(snapshot, 0), grain)};
  for (;;) {
    const uint32_t index = nodeOf(snapshot, graphs.back(), op);
    if (index == noIndex)
      return graphs;
    const GraphNode &node = graphs.back().nodes[index];
    if (!hides(snapshot, node, op))
      return graphs;
    graphs.push_back(buildGraph(source, levelInside(source, graphs.back(), node), grain));
  }
}

std::vector<Graph> graphsDownNear(const GraphSource &source, uint32_t op, Granularity grain) {
  const proto::Snapshot &snapshot = source.snapshot;
  std::vector<Graph> graphs = graphsDownTo(source, op, grain);
  for (; graphs.size() > 1; graphs.pop_back()) {
    const Graph &outer = graphs[graphs.size() - 2];
    const uint32_t container = graphs.back().level.container;
    const bool group = container == outer.level.container;
    const bool body = !symbolOf(snapshot, container).empty() || outer.level.members.size() <= 2;
    const bool blocks =
        std::ranges::count(outer.nodes, GraphNode::Kind::Block, &GraphNode::kind) > 0;
    if (graphs.back().nodes.size() > 2 * smallLevel || (!group && body) || blocks)
      break;
  }
  return graphs;
}

std::vector<Graph> graphsDownAround(const GraphSource &source, uint32_t op, Granularity grain) {
  const proto::Snapshot &snapshot = source.snapshot;
  GraphLevel level = levelAround(snapshot, op);
  std::vector<Graph> graphs = graphsDownTo(source, op, grain);
  const auto own = std::ranges::find(graphs, level.container,
                                     [](const Graph &graph) { return graph.level.container; });
  if (own != graphs.end())
    graphs.erase(own + 1, graphs.end());
  graphs.push_back(buildGraph(source, std::move(level)));
  return graphs;
}

std::vector<Graph> graphsDownToEntry(const GraphSource &source, std::string_view entry,
                                     Granularity grain) {
  const proto::Snapshot &snapshot = source.snapshot;
  uint32_t container = functionToOpen(source.program, entry);
  std::vector<Graph> graphs = graphsDownTo(source, container, grain);
  if (container == 0)
    return graphs;
  // A body that only wraps its ops in a graph, an island or a cluster says nothing by itself.
  for (;;) {
    graphs.push_back(buildGraph(source, levelInside(snapshot, container), grain));
    const std::vector<uint32_t> &members = graphs.back().level.members;
    if (members.size() != 2 || !source.program.is(members[0], "tf_executor.* tf_device.*") ||
        !opAt(snapshot, members[1]).terminator() || shownOp(snapshot, members[0]) != members[0] ||
        members[0] + 1 == members[1] || opAt(snapshot, members[0] + 1).implicit())
      return graphs;
    container = members[0];
  }
}

std::vector<Graph> graphsToOpen(const GraphSource &source, uint32_t op, std::string_view entry,
                                Granularity grain) {
  return op == noIndex || op == 0 ? graphsDownToEntry(source, entry, grain)
                                  : graphsDownNear(source, op, grain);
}

} // namespace stepwell
