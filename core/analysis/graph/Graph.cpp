// Builds the graph of one level.
#include "core/analysis/graph/Graph.h"

#include "core/analysis/graph/Grouping.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace stepwell {
namespace {

/// More inputs than this would make a level wider than it is informative.
constexpr size_t inputLimit = 12;

std::string titleOf(const proto::Snapshot &snapshot, uint32_t op) {
  const std::string_view symbol = symbolOf(snapshot, op);
  return symbol.empty() ? opName(snapshot, op) : "@" + std::string(symbol);
}

class Builder {
public:
  Builder(const proto::Snapshot &snapshot, GraphLevel level) : snapshot(snapshot) {
    graph.level = std::move(level);
  }

  Graph run(Granularity grain) && {
    addNodes(grain);
    const auto count = static_cast<uint32_t>(graph.nodes.size());
    for (uint32_t node = 0; node < count; ++node)
      forEachOp(graph.nodes[node].members, [&](uint32_t op) { connect(node, op); });
    dropImpliedEdges();
    addInputs();
    return std::move(graph);
  }

private:
  template <typename Visit> void forEachOp(const std::vector<uint32_t> &members, Visit visit) {
    for (const uint32_t member : members)
      for (uint32_t op = member; op < opAt(snapshot, member).end(); ++op)
        visit(op);
  }

  void addNodes(Granularity grain) {
    std::vector<bool> used(opCount(snapshot));
    forEachOp(graph.level.members, [&](uint32_t op) {
      for (const uint32_t value : opAt(snapshot, op).operands())
        used[valueAt(snapshot, value).owner()] = true;
    });
    std::vector<uint32_t> visible;
    for (const uint32_t op : graph.level.members)
      if (!used[op] || !foldsIntoUsers(snapshot, op))
        visible.push_back(op);

    holders.assign(opCount(snapshot), noIndex);
    std::vector<OpGroup> groups;
    if (visible.size() > grain.layersAbove)
      groups = groupByLayer(snapshot, visible, grain.nodeLimit);
    if (groups.empty())
      groups = groupOps(snapshot, visible, grain.nodeLimit);
    for (OpGroup &group : groups) {
      GraphNode node{.members = std::move(group.ops)};
      if (node.members.size() == 1) {
        node.op = shownOp(snapshot, node.members[0]);
        node.title = titleOf(snapshot, node.op);
        node.opens = opAt(snapshot, node.op).end() > node.op + 1;
        if (const std::string_view symbol = symbolOf(snapshot, node.op); !symbol.empty())
          symbols.emplace(symbol, graph.nodes.size());
      } else {
        grouped = true;
        node.kind = GraphNode::Kind::Group;
        node.title = std::move(group.title);
        node.opens = true;
      }
      const proto::Op &last = opAt(snapshot, shownOp(snapshot, node.members.back()));
      node.value = last.result_count() > 0 ? last.first_value() : noIndex;
      forEachOp(node.members, [&](uint32_t op) { holders[op] = graph.nodes.size(); });
      graph.nodes.push_back(std::move(node));
    }
  }

  void connect(uint32_t node, uint32_t op) {
    for (const uint32_t value : opAt(snapshot, op).operands()) {
      const uint32_t owner = valueAt(snapshot, value).owner();
      if (holders[owner] != noIndex)
        addEdge(holders[owner], node, value);
      else if (valueType(snapshot, value) == "!tf_executor.control" ||
               !outsideUses.emplace(value, node).second)
        continue;
      else if (!isBlockArgument(snapshot, value) && foldsIntoUsers(snapshot, owner))
        graph.nodes[node].foldedValues.push_back(value);
      else
        inputUses.emplace_back(value, node);
    }
    const auto &attributes = opAt(snapshot, op).attributes();
    for (int i = 1; !symbols.empty() && i < attributes.size(); i += 2)
      if (const std::string_view text = stringAt(snapshot, attributes[i]); text.starts_with('@'))
        if (const auto symbol = symbols.find(text.substr(1)); symbol != symbols.end())
          addEdge(node, symbol->second, noIndex);
  }

  void addEdge(uint32_t from, uint32_t to, uint32_t value) {
    if (from != to && joined.emplace(from, to).second)
      graph.edges.push_back({from, to, value});
  }

  /// Between groups nearly everything feeds everything. If so, an edge is left out where the other
  /// edges, all running forward, already lead the same way.
  void dropImpliedEdges() {
    const size_t count = graph.nodes.size();
    if (!grouped || graph.edges.size() <= 2 * count)
      return;
    std::ranges::sort(graph.edges, {},
                      [&](const GraphEdge &edge) { return std::pair(count - edge.from, edge.to); });
    std::vector<std::vector<bool>> reaches(count, std::vector<bool>(count));
    std::vector<GraphEdge> kept;
    for (const GraphEdge &edge : graph.edges) {
      if (reaches[edge.from][edge.to])
        continue;
      kept.push_back(edge);
      for (size_t node = edge.to; edge.from < edge.to && node < count; ++node)
        if (node == edge.to || reaches[edge.to][node])
          reaches[edge.from][node] = true;
    }
    graph.edges = std::move(kept);
  }

  void addInputs() {
    std::ranges::sort(inputUses);
    std::unordered_map<uint32_t, uint32_t> inputs;
    for (auto [value, user] : inputUses) {
      const bool variable =
          valueType(snapshot, value).find("!tf_type.resource") != std::string::npos;
      // The arguments of later blocks are loop counters and the like, and no input to the level.
      if (grouped && valueAt(snapshot, value).block() > 0)
        continue;
      if (variable || (inputs.size() == inputLimit && !inputs.contains(value))) {
        graph.nodes[user].foldedValues.push_back(value);
        continue;
      }
      const auto [input, fresh] = inputs.emplace(value, graph.nodes.size());
      if (fresh)
        graph.nodes.push_back(inputNode(value));
      addEdge(input->second, user, value);
    }
  }

  GraphNode inputNode(uint32_t value) const {
    const uint32_t owner = valueAt(snapshot, value).owner();
    GraphNode node{.kind = GraphNode::Kind::Input, .op = shownOp(snapshot, owner), .value = value};
    const proto::Op &op = opAt(snapshot, owner);
    node.title = isBlockArgument(snapshot, value)
                     ? "argument " + std::to_string(value - op.first_value() - op.result_count())
                     : "from " + opName(snapshot, node.op);
    return node;
  }

  const proto::Snapshot &snapshot;
  Graph graph;
  bool grouped = false;
  std::vector<uint32_t> holders; ///< By op, the node that holds it.
  std::unordered_map<std::string_view, uint32_t> symbols;
  std::set<std::pair<uint32_t, uint32_t>> joined;
  std::set<std::pair<uint32_t, uint32_t>> outsideUses;
  std::vector<std::pair<uint32_t, uint32_t>> inputUses;
};

} // namespace

uint32_t shownOp(const proto::Snapshot &snapshot, uint32_t op) {
  const bool wraps = opName(snapshot, op) == "tf_executor.island" &&
                     op + 1 < opAt(snapshot, op).end() && opAt(snapshot, op + 1).implicit() &&
                     !opAt(snapshot, op + 1).terminator();
  return wraps ? op + 1 : op;
}

bool foldsIntoUsers(const proto::Snapshot &snapshot, uint32_t op) {
  const uint32_t shown = shownOp(snapshot, op);
  const std::string &name = opName(snapshot, shown);
  // An island's own operands are control edges, which must stay in sight.
  if (name == "tf.ReadVariableOp" && opAt(snapshot, shown).operands_size() == 1)
    return isBlockArgument(snapshot, opAt(snapshot, shown).operands(0)) &&
           (shown == op || opAt(snapshot, op).operands().empty());
  // Once it is bufferized, a weight is a global.
  return opAt(snapshot, op).operands().empty() &&
         (opAt(snapshot, shown).constant() || name == "memref.get_global");
}

GraphLevel levelInside(const proto::Snapshot &snapshot, uint32_t container) {
  return {container == 0 ? "module" : titleOf(snapshot, container), container,
          childrenOf(snapshot, container)};
}

GraphLevel levelInside(const proto::Snapshot &snapshot, const Graph &graph, const GraphNode &node) {
  if (node.kind == GraphNode::Kind::Group)
    return {node.title, graph.level.container, node.members};
  return levelInside(snapshot, node.op);
}

Graph buildGraph(const proto::Snapshot &snapshot, GraphLevel level, Granularity grain) {
  return Builder(snapshot, std::move(level)).run(grain);
}

uint32_t nodeOf(const proto::Snapshot &snapshot, const Graph &graph, uint32_t op) {
  auto holds = [&](uint32_t member) { return member <= op && op < opAt(snapshot, member).end(); };
  for (uint32_t node = 0; node < graph.nodes.size(); ++node)
    if (std::ranges::any_of(graph.nodes[node].members, holds))
      return node;
  for (uint32_t node = 0; node < graph.nodes.size(); ++node)
    for (const uint32_t value : graph.nodes[node].foldedValues)
      if (const uint32_t owner = valueAt(snapshot, value).owner();
          !isBlockArgument(snapshot, value) && foldsIntoUsers(snapshot, owner) && holds(owner))
        return node;
  return noIndex;
}

bool hides(const proto::Snapshot &snapshot, const GraphNode &node, uint32_t op) {
  if (node.kind != GraphNode::Kind::Group)
    return node.opens && op > node.op && op < opAt(snapshot, node.op).end();
  const auto next = std::ranges::upper_bound(node.members, op);
  if (next != node.members.begin() && op < opAt(snapshot, *(next - 1)).end())
    return true;
  return std::ranges::any_of(node.foldedValues, [&](uint32_t value) {
    const uint32_t owner = valueAt(snapshot, value).owner();
    return !isBlockArgument(snapshot, value) && owner <= op && op < opAt(snapshot, owner).end();
  });
}

} // namespace stepwell
