// Finds ops in a level of the graph, and names the kinds of its parts.
#include "core/analysis/graph/Graph.h"

#include <algorithm>
#include <array>

namespace stepwell {

static bool anyHolds(const proto::Snapshot &snapshot, const std::vector<uint32_t> &sorted,
                     uint32_t op) {
  const auto next = std::ranges::upper_bound(sorted, op);
  return next != sorted.begin() && op < opAt(snapshot, *(next - 1)).end();
}

uint32_t nodeOf(const proto::Snapshot &snapshot, const Graph &graph, uint32_t op, uint32_t first) {
  for (const auto list : {&GraphNode::members, &GraphNode::foldedOps})
    for (uint32_t node = first; node < graph.nodes.size(); ++node)
      if (anyHolds(snapshot, graph.nodes[node].*list, op))
        return node;
  return noIndex;
}

bool hides(const proto::Snapshot &snapshot, const GraphNode &node, uint32_t op) {
  if (!node.opens)
    return false;
  if (node.kind == GraphNode::Kind::Op)
    return op > node.op && op < opAt(snapshot, node.op).end();
  return anyHolds(snapshot, node.members, op) || anyHolds(snapshot, node.foldedOps, op);
}

std::string_view toText(GraphNode::Kind kind) {
  static constexpr std::array names{"op", "group", "region", "block", "input", "output", "ghost"};
  return names[static_cast<size_t>(kind)];
}

std::string_view toText(GraphEdge::Kind kind) {
  static constexpr std::array names{"data",   "control", "call",    "read",   "write",
                                    "update", "free",    "unknown", "branch", "back"};
  return names[static_cast<size_t>(kind)];
}

std::string_view toText(OpCategory category) {
  static constexpr std::array names{"other",       "memory",     "shape",         "quantization",
                                    "elementwise", "activation", "normalization", "reduction",
                                    "control",     "layer"};
  return names[static_cast<size_t>(category)];
}

std::string_view toText(NodeChange change) {
  static constexpr std::array names{"same", "changed", "new", "merged", "split", "removed"};
  return names[static_cast<size_t>(change)];
}

} // namespace stepwell
