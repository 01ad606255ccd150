// The graph of a level whose ops lie in one block.
#include "core/analysis/graph/DataFlow.h"

#include "core/analysis/graph/MemoryFlow.h"

#include <format>
#include <unordered_map>

namespace stepwell {
namespace {

using Kind = GraphEdge::Kind;

/// More inputs or outputs than this would make a level wider than it is informative.
constexpr size_t portLimit = 12;

class Builder {
public:
  Builder(const GraphSource &source, Graph &graph)
      : source(source), snapshot(source.snapshot), program(source.program), graph(graph),
        holders(opCount(snapshot), noIndex) {}

  void run(Granularity grain) {
    addNodes(grain);
    buffers = bufferUses(source, graph.level, holders);
    forEachOp(snapshot, graph.level.members, [&](uint32_t op) {
      if (holders[op] != noIndex)
        connect(op);
    });
    // These are the buffers that a node both makes and uses.
    for (const auto &[key, use] : buffers)
      addDependences(key.first, key.second, use);
    dropImpliedEdges();
    tieTerminator();
    for (GraphNode &node : graph.nodes)
      std::ranges::sort(node.foldedOps);
  }

private:
  bool isUsedHere(uint32_t op) const {
    const proto::Op &row = program.op(op);
    const std::vector<uint32_t> &members = graph.level.members;
    auto isHere = [&](uint32_t user) {
      const auto next = std::ranges::upper_bound(members, user);
      return next != members.begin() && user < program.op(*(next - 1)).end();
    };
    return row.result_count() > 0 && std::ranges::any_of(program.users(row.first_value()), isHere);
  }

  void addNodes(Granularity grain) {
    std::vector<uint32_t> visible;
    std::vector<uint32_t> idle;
    for (const uint32_t op : graph.level.members)
      if (!source.foldsIntoUsers(op))
        visible.push_back(op);
      else if (!isUsedHere(op))
        (program.op(shownOp(snapshot, op)).operands().empty() ? idle : visible).push_back(op);
    if (visible.empty())
      std::swap(visible, idle);
    const std::vector<std::string> names =
        visible.empty() ? std::vector<std::string>() : outputNames(visible.back());
    if (!names.empty()) {
      terminator = visible.back();
      visible.pop_back();
    }
    // A module's functions are what it is about, however many globals lie between them.
    auto isBodyless = [&](uint32_t op) {
      return symbolOf(snapshot, op).empty() || program.op(op).end() == op + 1;
    };
    if (const auto functions = visible.size() - std::ranges::count_if(visible, isBodyless);
        functions < grain.nodeLimit / 2) {
      for (const uint32_t function : std::ranges::stable_partition(visible, isBodyless))
        add(opNode(function));
      visible.resize(visible.size() - functions);
      grain.nodeLimit -= functions;
    }
    for (OpGroup &group : groupOps(snapshot, visible, grain))
      add(group.ops.size() == 1 ? opNode(group.ops[0]) : groupNode(std::move(group)));
    firstOutput = graph.nodes.size();
    for (const std::string &name : names)
      add({.kind = GraphNode::Kind::Output,
           .op = terminator,
           .members = graph.nodes.size() == firstOutput ? std::vector{terminator}
                                                        : std::vector<uint32_t>(),
           .title = name});
    if (!idle.empty())
      graph.nodes.push_back(idleNode(std::move(idle)));
  }

  /// Empty unless the op returns results that the model names.
  std::vector<std::string> outputNames(uint32_t op) const {
    const uint32_t function = source.functionEndedBy(op);
    std::vector<std::string> names;
    if (function == noIndex || source.marks.ops.within(op, op + 1).marked > 0)
      return names;
    for (const uint32_t value : program.op(op).operands()) {
      if (isControl(snapshot, value))
        break;
      names.push_back(source.outputName(function, names.size()));
      if (names.back().empty() || names.size() > portLimit)
        return {};
    }
    return names;
  }

  GraphNode opNode(uint32_t member) {
    const uint32_t op = shownOp(snapshot, member);
    const uint32_t end = program.op(op).end();
    // The body of a named linalg op is not printed, and says nothing that its name does not.
    const bool hasBody = end > op + 1 && (!program.op(op + 1).implicit() ||
                                          source.marks.ops.within(op + 1, end).marked > 0);
    if (!symbolOf(snapshot, op).empty())
      symbols.emplace(op, graph.nodes.size());
    return {.op = op,
            .value = resultOf(member),
            .members = {member},
            .title = titleOf(snapshot, op),
            .opens = hasBody || (end == op + 1 && !source.callsOf(op).empty())};
  }

  GraphNode groupNode(OpGroup group) {
    grouped = true;
    return {.kind = GraphNode::Kind::Group,
            .value = resultOf(group.ops.back()),
            .members = std::move(group.ops),
            .title = std::move(group.title),
            .opens = true};
  }

  /// The constants that no op of this level uses stand aside, as one node.
  GraphNode idleNode(std::vector<uint32_t> constants) const {
    const bool dead = std::ranges::all_of(constants, [&](uint32_t op) {
      return program.op(op).result_count() == 0 ||
             program.users(program.op(op).first_value()).empty();
    });
    return {.kind = GraphNode::Kind::Group,
            .members = std::move(constants),
            .title = dead ? "unused constants" : "constants used elsewhere",
            .opens = true};
  }

  uint32_t resultOf(uint32_t member) const {
    const proto::Op &op = program.op(shownOp(snapshot, member));
    return op.result_count() > 0 && !isControl(snapshot, op.first_value()) ? op.first_value()
                                                                           : noIndex;
  }

  void add(GraphNode node) {
    forEachOp(snapshot, node.members, [&](uint32_t op) { holders[op] = graph.nodes.size(); });
    graph.nodes.push_back(std::move(node));
  }

  void connect(uint32_t op) {
    const proto::Op &row = program.op(op);
    for (int i = 0; i < row.operands_size(); ++i) {
      const bool ownOutput = op == terminator && !isControl(snapshot, row.operands(i));
      const uint32_t node = ownOutput ? firstOutput + i : holders[op];
      const size_t known = graph.edges.size();
      connect(node, {op, i, row.operands(i)});
      // Any further edges are those of other accesses to the same buffer.
      if (known < graph.edges.size() && graph.nodes[node].op == op &&
          graph.edges[known].kind != Kind::Control)
        graph.edges[known].operand = i;
    }
    for (int i = 1; !symbols.empty() && i < row.attributes_size(); i += 2)
      if (const std::string &text = stringAt(snapshot, row.attributes(i)); text.starts_with('@'))
        if (const auto symbol = symbols.find(program.symbol(text)); symbol != symbols.end())
          addEdge(holders[op], symbol->second, Kind::Call, noIndex);
  }

  void connect(uint32_t node, const GraphNode::FoldedUse &use) {
    const uint32_t value = use.value;
    const uint32_t owner = valueAt(snapshot, value).owner();
    if (holders[owner] == node)
      return;
    if (isControl(snapshot, value)) {
      if (holders[owner] != noIndex)
        addEdge(holders[owner], node, Kind::Control, noIndex);
      return;
    }
    if (!seen.emplace(node, value).second)
      return;
    Kind kind = Kind::Data;
    if (const auto buffer = buffers.extract({holders[use.user], value})) {
      kind = buffer.mapped().kind;
      addDependences(node, value, buffer.mapped());
      if (buffer.mapped().handedOn)
        return;
    }
    if (holders[owner] != noIndex)
      addEdge(holders[owner], node, kind, value);
    else if (!isBlockArgument(snapshot, value) && source.foldsIntoUsers(owner))
      fold(node, {use.user, use.operand, value, kind});
    else
      addInput(node, use, kind);
  }

  void fold(uint32_t index, const GraphNode::FoldedUse &use) {
    GraphNode &node = graph.nodes[index];
    node.foldedUses.push_back(use);
    for (std::vector values{use.value}; !values.empty();) {
      const uint32_t op = program.definer(values.back());
      values.pop_back();
      if (op == noIndex || !folded.emplace(index, op).second)
        continue;
      node.foldedOps.push_back(op);
      std::ranges::copy(program.op(shownOp(snapshot, op)).operands(), std::back_inserter(values));
    }
  }

  void addDependences(uint32_t node, uint32_t value, const BufferUse &use) {
    for (const uint32_t writer : use.writers)
      addEdge(writer, node, use.kind, value);
    for (const uint32_t reader : use.readers)
      addEdge(reader, node, use.kind == Kind::Update ? Kind::Write : use.kind, value);
  }

  /// The edges of such a value would cross the whole level.
  bool isEverywhere(uint32_t value) const {
    std::set<uint32_t> nodes;
    for (const uint32_t user : program.users(value))
      if (holders[user] != noIndex && nodes.insert(holders[user]).second &&
          nodes.size() > portLimit)
        return true;
    return false;
  }

  void addInput(uint32_t user, const GraphNode::FoldedUse &use, Kind kind) {
    const uint32_t value = use.value;
    const bool variable = partsOf(snapshot, value).element.starts_with("!tf_type.resource");
    if (variable || isEverywhere(value) ||
        (inputs.size() == portLimit && !inputs.contains(value))) {
      graph.nodes[user].foldedUses.push_back({use.user, use.operand, value, kind});
      return;
    }
    const auto [input, fresh] = inputs.emplace(value, graph.nodes.size());
    if (fresh)
      graph.nodes.push_back({.kind = GraphNode::Kind::Input,
                             .op = shownOp(snapshot, valueAt(snapshot, value).owner()),
                             .value = value,
                             .title = inputTitle(value)});
    addEdge(input->second, user, kind, value);
  }

  std::string inputTitle(uint32_t value) const {
    const proto::Value &row = valueAt(snapshot, value);
    if (!isBlockArgument(snapshot, value))
      return "from " + opName(snapshot, shownOp(snapshot, row.owner()));
    if (std::string name = source.inputName(value); !name.empty())
      return name;
    const proto::Op &owner = program.op(row.owner());
    uint32_t position = 0;
    for (uint32_t before = value; before-- > owner.first_value() + owner.result_count();)
      if (valueAt(snapshot, before).region() == row.region() &&
          valueAt(snapshot, before).block() == row.block())
        ++position;
    if (row.block() > 0)
      return std::format("argument {} of ^bb{}", position, row.block());
    if (!symbolOf(snapshot, row.owner()).empty())
      return std::format("%arg{}", position);
    if (position == 0 && program.is(row.owner(), "scf.for affine.for"))
      return std::format("index of the loop on line {}", owner.first_line() + 1);
    return std::format("argument {} of {}", position, program.name(row.owner()));
  }

  void addEdge(uint32_t from, uint32_t to, Kind kind, uint32_t value) {
    if (from != to && joined.emplace(from, to, kind == Kind::Control).second)
      graph.edges.push_back({from, to, kind, value});
  }

  /// A terminator that takes nothing from the level still comes after the op in front of it.
  void tieTerminator() {
    const std::vector<uint32_t> &members = graph.level.members;
    if (members.empty() || graph.level.flat || !program.op(members.back()).terminator())
      return;
    const uint32_t end = holders[members.back()];
    const auto before = std::find_if(members.rbegin(), members.rend(), [&](uint32_t op) {
      return holders[op] != noIndex && holders[op] != end;
    });
    if (before != members.rend() && std::ranges::none_of(graph.edges, [&](const GraphEdge &edge) {
          return edge.to >= end && !graph.nodes[edge.from].members.empty();
        }))
      addEdge(holders[*before], end, Kind::Branch, noIndex);
  }

  /// Between groups nearly everything feeds everything. If so, an edge is left out where the other
  /// edges, all running forward, already lead the same way.
  void dropImpliedEdges() {
    const size_t count = graph.nodes.size();
    if (!grouped || graph.edges.size() <= 2 * count)
      return;
    std::vector<std::pair<uint32_t, uint32_t>> links;
    for (const GraphEdge &edge : graph.edges)
      if (edge.from < edge.to)
        links.emplace_back(edge.from, edge.to);
    std::ranges::sort(links, {},
                      [&](const auto &link) { return std::pair(count - link.first, link.second); });
    links.erase(std::ranges::unique(links).begin(), links.end());
    std::vector<std::vector<bool>> reaches(count, std::vector<bool>(count));
    std::set<std::pair<uint32_t, uint32_t>> implied;
    for (const auto &[from, to] : links) {
      if (reaches[from][to]) {
        implied.emplace(from, to);
        continue;
      }
      for (size_t node = to; node < count; ++node)
        if (node == to || reaches[to][node])
          reaches[from][node] = true;
    }
    std::erase_if(graph.edges,
                  [&](const GraphEdge &edge) { return implied.contains({edge.from, edge.to}); });
  }

  const GraphSource &source;
  const proto::Snapshot &snapshot;
  const cost::Program &program;
  Graph &graph;
  bool grouped = false;
  /// The op for which there are Output nodes, and the first of those.
  uint32_t terminator = noIndex;
  uint32_t firstOutput = 0;
  std::vector<uint32_t> holders;                  ///< By op, the node that holds it.
  std::unordered_map<uint32_t, uint32_t> symbols; ///< By the op that defines one, its node.
  std::unordered_map<uint32_t, uint32_t> inputs;  ///< By value, its node.
  std::map<std::pair<uint32_t, uint32_t>, BufferUse> buffers;
  std::set<std::tuple<uint32_t, uint32_t, bool>> joined;
  std::set<std::pair<uint32_t, uint32_t>> seen;   ///< As node and value.
  std::set<std::pair<uint32_t, uint32_t>> folded; ///< As node and op.
};

} // namespace

void addDataFlow(const GraphSource &source, Graph &graph, Granularity grain) {
  Builder(source, graph).run(grain);
}

} // namespace stepwell
