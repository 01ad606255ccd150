// Builds the graph of a level, and finds the level within a node.
#include "core/analysis/graph/Levels.h"

#include "core/analysis/graph/ControlFlow.h"
#include "core/analysis/graph/DataFlow.h"

namespace stepwell {

GraphLevel levelInside(const proto::Snapshot &snapshot, uint32_t container) {
  return {container == 0 ? "module" : titleOf(snapshot, container), container,
          childrenOf(snapshot, container)};
}

GraphLevel levelInside(const GraphSource &source, const Graph &graph, const GraphNode &node) {
  if (node.kind != GraphNode::Kind::Op)
    return {node.title, graph.level.container, node.members,
            graph.level.flat && node.kind == GraphNode::Kind::Group};
  std::vector<uint32_t> callees;
  if (source.program.op(node.op).end() == node.op + 1)
    for (const cost::Call &call : source.callsOf(node.op))
      callees.push_back(call.function);
  std::ranges::sort(callees);
  callees.erase(std::ranges::unique(callees).begin(), callees.end());
  if (callees.size() > 1)
    return {node.title, 0, callees, true};
  return levelInside(source.snapshot, callees.empty() ? node.op : callees[0]);
}

Graph buildGraph(const GraphSource &source, GraphLevel level, Granularity grain) {
  Graph graph{.level = std::move(level)};
  const std::vector<uint32_t> &members = graph.level.members;
  auto spans = [&](auto field) {
    return !graph.level.flat && !members.empty() &&
           (source.program.op(members.front()).*field)() !=
               (source.program.op(members.back()).*field)();
  };
  if (spans(&proto::Op::region))
    addRegions(source, graph);
  else if (spans(&proto::Op::block))
    addBlocks(source, graph, grain);
  else
    addDataFlow(source, graph, grain);

  for (GraphNode &node : graph.nodes)
    node.marks = source.marksHeld(node.members);
  graph.marks = source.marksHeld(members);
  if (const uint32_t container = graph.level.container;
      members == childrenOf(source.snapshot, container))
    graph.marks += source.marks.ops.within(container, container + 1);
  return graph;
}

} // namespace stepwell
