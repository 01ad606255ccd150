// Adds up what ops cost, over the loops, branches and calls that decide how often they run.
#include "core/analysis/cost/Cost.h"

#include "core/analysis/Types.h"
#include "core/analysis/cost/Macs.h"
#include "core/analysis/cost/Memory.h"
#include "core/analysis/cost/Trips.h"

#include <format>
#include <set>

namespace stepwell {
namespace {

using namespace cost;
using Trust = Figure::Trust;

constexpr std::string_view branches =
    "tf.If tf.IfRegion tf.Case tf.CaseRegion tfl.if *hlo.if "
    "*hlo.case hlo.conditional scf.if scf.index_switch affine.if tosa.cond_if";
/// Other ops with regions or functions, such as a reduction, run them some number of times.
constexpr std::string_view runOnce =
    "func.* tf.*Call tfl.call_once tfl.control_node tf_executor.* tf_device.* scf.execute_region "
    "memref.alloca_scope *hlo.fusion hlo.call stablehlo.composite";

class Counter {
public:
  Counter(const Program &program, Cost &cost)
      : program(program), cost(cost), own(cost.ops.size()), once(own.size()), state(own.size()) {}

  /// Returns the functions that run, callers first.
  std::vector<uint32_t> count(uint32_t entry) {
    measureFunction(entry);
    std::ranges::reverse(functions);
    std::vector<Figure> runs(own.size());
    runs[entry] = {1};
    for (const uint32_t function : functions)
      for (uint32_t op = function; op < program.op(function).end(); ++op) {
        cost.ops[op].macs = runs[op] * own[op];
        cost.macsWithin[op] = runs[op] * once[op];
        for (auto [at, end] = parts.equal_range(op); at != end; ++at)
          runs[at->second.op] += runs[op] * at->second.times;
      }
    return functions;
  }

  /// By the words of a note, the ops that it is about.
  std::map<std::string_view, std::set<std::string>> doubts;

private:
  enum class State : uint8_t { New, Open, Done };
  /// A nested op or a callee, and how often it runs when its owner runs once.
  struct Part {
    uint32_t op;
    Figure times;
  };

  void doubt(uint32_t op, std::string_view words) { doubts[words].insert(program.name(op)); }

  // NOLINTBEGIN(misc-no-recursion)
  void measureFunction(uint32_t function) {
    if (state[function] != State::New)
      return;
    state[function] = State::Open;
    measure(function);
    state[function] = State::Done;
    functions.push_back(function);
  }

  void measure(uint32_t op) {
    const OwnMacs macs = macsOf(program, op);
    own[op] = macs.count;
    if (macs.lacksRule)
      doubt(op, "The multiply-accumulates of these ops are not known, and are left out");
    if (program.is(op, "tf_executor.NextIteration.Sink") || !program.op(op).successors().empty()) {
      own[op] = Figure::unknown();
      doubt(op, "Loops that are made of jumps count as running once");
    }
    // The ops of each region, then each callee.
    std::map<uint32_t, std::vector<uint32_t>> bodies;
    if (!program.name(op).starts_with("linalg."))
      for (uint32_t child = op + 1; child < program.op(op).end(); child = program.op(child).end()) {
        measure(child);
        bodies[program.op(child).region()].push_back(child);
      }
    for (const uint32_t callee : program.callees(op)) {
      measureFunction(callee);
      if (state[callee] == State::Done && program.op(callee).end() > callee + 1) {
        bodies[noIndex - bodies.size()] = {callee};
      } else {
        own[op] = Figure::unknown();
        doubt(op, "Recursive calls, and calls of functions without a body, are left out");
      }
    }
    once[op] = own[op];
    addParts(op, bodies);
  }
  // NOLINTEND(misc-no-recursion)

  void addParts(uint32_t op, const std::map<uint32_t, std::vector<uint32_t>> &bodies) {
    std::map<uint32_t, Figure> sums;
    for (const auto &[body, members] : bodies)
      for (const uint32_t member : members)
        sums[body] += once[member];
    if (std::ranges::all_of(sums, [](const auto &sum) { return sum.second.none(); }))
      return;
    const Figure times = timesOf(op);
    const auto costliest = std::ranges::max_element(sums, {}, [](const auto &sum) {
      return std::pair(sum.second.trust == Trust::Partial, sum.second.value);
    });
    for (const auto &[body, members] : bodies) {
      if (program.is(op, branches) && body != costliest->first)
        continue;
      once[op] += times * sums[body];
      for (const uint32_t member : members)
        parts.emplace(op, Part{member, times});
    }
  }

  Figure timesOf(uint32_t op) {
    if (program.is(op, runOnce))
      return {1};
    if (program.is(op, branches))
      doubt(op, "Of the branches of an op, the costliest counts");
    else if (const auto trips = isLoop(program, op) ? tripsOf(program, op) : std::nullopt)
      return {*trips};
    else
      doubt(op, "A body whose number of runs is not a known constant counts once");
    return {1, Trust::Assumed};
  }

  const Program &program;
  Cost &cost;
  /// By op, for one run: by itself, and with its parts.
  std::vector<Figure> own, once;
  std::vector<State> state;
  std::multimap<uint32_t, Part> parts;
  std::vector<uint32_t> functions;
};

/// A node's scope is its layer. TFLite joins the names of fused nodes with semicolons, the main
/// one last.
std::string_view scopeOf(std::string_view node) {
  node = node.substr(node.rfind(';') + 1);
  return node.substr(0, node.rfind('/'));
}

/// A scope that holds a whole model, like Caffe2's gpu_0, is no layer.
bool hasOneScope(const proto::Snapshot &snapshot) {
  constexpr size_t mostNodesOfALayer = 8;
  std::set<std::string_view> nodes, scopes;
  for (const proto::Op &op : snapshot.ops())
    if (const std::string &node = stringAt(snapshot, op.layer());
        node.find('/') != std::string::npos && nodes.insert(node).second)
      scopes.insert(scopeOf(node));
  return scopes.size() == 1 && nodes.size() > mostNodesOfALayer;
}

std::string layerNameOf(const Program &program, uint32_t op, bool byNode) {
  const std::string_view node = stringAt(program.snapshot, program.op(op).layer());
  return node.empty() || node.ends_with(';') ? std::string(originOf(program.snapshot, op))
                                             : std::string(byNode ? node : scopeOf(node));
}

/// A time goes to the costliest op of its node, or if this step has none, of its layer.
void chargeTimes(const Program &program, const LayerTimes &times, Cost &cost) {
  if (times.empty())
    return;
  auto rank = [&](uint32_t op) {
    return std::tuple(cost.ops[op].macs.value, !cost.ops[op].activationBytes.none(),
                      program.is(op, "func.call llvm.call"), !program.op(op).constant());
  };
  std::map<std::string_view, uint32_t> byNode, byScope;
  auto offer = [&](auto &best, std::string_view name, uint32_t op) {
    uint32_t &held = best.try_emplace(name, op).first->second;
    held = rank(op) > rank(held) ? op : held;
  };
  for (uint32_t op = 1; op < cost.ops.size(); ++op) {
    const proto::Op &row = program.op(op);
    const std::string_view node =
        stringAt(program.snapshot, row.layer() ? row.layer() : row.source());
    offer(byNode, node, op);
    if (row.layer())
      offer(byScope, scopeOf(node), op);
  }
  double elsewhere = 0;
  for (const auto &[node, ms] : times) {
    if (const auto own = byNode.find(node); own != byNode.end())
      cost.ops[own->second].milliseconds += Figure{ms};
    else if (const auto near = byScope.find(scopeOf(node)); near != byScope.end())
      cost.ops[near->second].milliseconds += Figure{ms};
    else
      elsewhere += ms;
  }
  cost.total.milliseconds = Figure{elsewhere};
  if (elsewhere > 0)
    cost.notes.push_back(
        std::format("{} of the time is in no layer of this step.", timeText({elsewhere})));
}

void gatherLayers(const Program &program, Cost &cost) {
  const bool byNode = hasOneScope(program.snapshot);
  std::map<std::string, size_t> rows;
  for (uint32_t op = 0; op < cost.ops.size(); ++op) {
    const OpCost &own = cost.ops[op];
    if (own.macs.none() && own.weightBytes.none() && own.activationBytes.none() &&
        own.milliseconds.none())
      continue;
    std::string name = layerNameOf(program, op, byNode);
    const auto [row, isNew] = rows.emplace(name, cost.layers.size());
    if (isNew)
      cost.layers.push_back({.name = name.empty() ? "(no layer)" : name});
    cost.layers[row->second].ops.push_back(op);
    cost.layers[row->second].cost += own;
    cost.total += own;
  }
  for (LayerCost &layer : cost.layers)
    std::ranges::stable_sort(layer.ops, std::greater{}, [&](uint32_t op) {
      return std::tuple(cost.ops[op].macs.value, cost.ops[op].milliseconds.value,
                        cost.ops[op].weightBytes.value);
    });
}

void noteOpenShapes(const Program &program, const std::vector<uint32_t> &functions, Cost &cost) {
  if (cost.total.macs.exact() && cost.total.weightBytes.exact() &&
      cost.total.activationBytes.exact())
    return;
  std::set<Trust> met;
  for (const uint32_t function : functions)
    for (uint32_t op = function; op < program.op(function).end(); ++op) {
      const proto::Op &row = program.op(op);
      for (uint32_t i = 0; i < row.result_count() + row.argument_count(); ++i)
        if (!program.users(row.first_value() + i).empty())
          met.insert(program.shape(row.first_value() + i).bytes().trust);
    }
  if (met.contains(Trust::Assumed))
    cost.notes.emplace_back("An open leading dimension, usually the batch, counts as 1.");
  if (met.contains(Trust::Partial))
    cost.notes.emplace_back("Tensors whose shapes are open or not yet inferred are left out.");
}

/// Once memory is planned, all buffers are parts of three regions, whose sizes the plan has.
void useMemoryPlan(std::string_view plan, Cost &cost) {
  auto size = [&](std::string_view key) {
    const std::vector<int64_t> numbers = integersIn(dictionaryValue(plan, key));
    return numbers.empty() ? Figure::unknown() : Figure{static_cast<double>(numbers[0])};
  };
  cost.total.weightBytes = size("constant_size");
  cost.total.activationBytes = size("activations_size") + size("mutable_size");
  for (LayerCost &layer : cost.layers)
    layer.cost.weightBytes = layer.cost.activationBytes = Figure::unknown();
  cost.notes.emplace_back("The bytes are those of the program's memory plan, which has no layers.");
}

} // namespace

Cost costOf(const proto::Snapshot &snapshot, std::string_view entryName, const LayerTimes &times) {
  const Program program(snapshot);
  Cost cost;
  cost.ops.resize(opCount(snapshot));
  cost.macsWithin.resize(opCount(snapshot));
  const uint32_t entry = program.entry(entryName);
  const std::string_view plan = cost.ops.empty() ? "" : program.attribute(0, "stepwell.bundle");
  bool lowered = false;
  for (uint32_t op = entry; entry != noIndex && op < program.op(entry).end(); ++op)
    lowered |= program.is(op, "llvm.func llvm.fmul llvm.mul llvm.br llvm.intr.* cf.br");

  // A kernel's loops run over a range of tasks that only its caller knows.
  bool tiled = false;
  for (uint32_t op = entry; entry != noIndex && op < program.op(entry).end(); ++op)
    for (const uint32_t callee : program.callees(op))
      tiled |= program.attribute(callee, "passthrough").find("noinline") != std::string_view::npos;

  if (entry == noIndex || lowered || tiled) {
    cost.total = {Figure::unknown(), Figure::unknown(), Figure::unknown(), {}};
    cost.notes.emplace_back(
        lowered ? "Nothing is counted in the cf and llvm dialects, where loops "
                  "are jumps. An earlier step has the figures."
        : tiled ? "Nothing is counted in vector kernels. An earlier step has the figures."
                : "The module has no public function to count from.");
    chargeTimes(program, times, cost);
    gatherLayers(program, cost);
  } else {
    Counter counter(program, cost);
    const std::vector<uint32_t> functions = counter.count(entry);
    if (plan.empty())
      countMemory(program, functions, cost.ops);
    chargeTimes(program, times, cost);
    gatherLayers(program, cost);
    noteOpenShapes(program, functions, cost);
    for (const auto &[words, names] : counter.doubts) {
      std::string list;
      for (const std::string &name : names)
        list += (list.empty() ? "" : ", ") + name;
      cost.notes.push_back(std::format("{}: {}.", words, list));
    }
  }
  if (!plan.empty())
    useMemoryPlan(plan, cost);
  return cost;
}

} // namespace stepwell
