// What all levels of one snapshot's graph ask about its ops.
#include "core/analysis/graph/GraphSource.h"

#include "core/ir/PortNames.h"

namespace stepwell {
namespace {

/// They have no operands, and lack the trait of a constant.
constexpr std::string_view sources = "tfl.pseudo_*const tfl.no_value onnx.NoValue tensor.empty "
                                     "memref.get_global llvm.mlir.*";
/// Of a constant, they give a constant.
constexpr std::string_view carriers = "tf.Identity tfl.dequantize tfl.densify";
/// Of a function's arguments and constants, they give a fixed place in memory.
constexpr std::string_view addresses =
    "memref.view llvm.getelementptr llvm.insertvalue llvm.extractvalue";
/// Wrappers nest no deeper in a SavedModel. The bound ends a search among recursive functions.
constexpr int deepestWrapper = 6;

} // namespace

uint32_t shownOp(const proto::Snapshot &snapshot, uint32_t op) {
  const bool wraps = opName(snapshot, op) == "tf_executor.island" &&
                     op + 1 < opAt(snapshot, op).end() && opAt(snapshot, op + 1).implicit() &&
                     !opAt(snapshot, op + 1).terminator();
  return wraps ? op + 1 : op;
}

std::string titleOf(const proto::Snapshot &snapshot, uint32_t op) {
  const std::string_view symbol = symbolOf(snapshot, op);
  return symbol.empty() ? opName(snapshot, op) : "@" + unquoted(symbol);
}

bool isControl(const proto::Snapshot &snapshot, uint32_t value) {
  return valueType(snapshot, value) == "!tf_executor.control";
}

GraphSource::GraphSource(const proto::Snapshot &snapshot, Marks marks)
    : snapshot(snapshot), program(snapshot), marks(std::move(marks)), folds(opCount(snapshot)) {
  for (uint32_t op = 1; op < opCount(snapshot); ++op)
    for (const cost::Call &call : callsOf(op))
      allCalls.emplace_back(op, call.function);
  for (const proto::Access &access : snapshot.accesses())
    if (access.kind() != proto::Access::READ && isTensor(snapshot, access.value()))
      written.insert(access.value());
  for (uint32_t op = 1; op < folds.size(); ++op)
    folds[op] = canFold(op);
}

std::vector<cost::Call> GraphSource::callsOf(uint32_t op) const {
  if (!symbolOf(snapshot, op).empty())
    return {};
  std::vector<cost::Call> calls = program.calls(op);
  std::erase_if(calls, [&](const cost::Call &call) {
    return program.op(call.function).end() == call.function + 1;
  });
  return calls;
}

MarkCount GraphSource::marksHeld(std::span<const uint32_t> members) const {
  MarkCount count;
  if (marks.ops.marked.empty())
    return count;
  std::set<uint32_t> reached;
  std::vector<uint32_t> callers;
  for (const uint32_t member : members) {
    count += marks.ops.within(member, program.op(member).end());
    if (member != 0 && symbolOf(snapshot, member).empty())
      callers.push_back(member);
    // A recursive call leads back to the ops that are being counted.
    for (uint32_t outer = member; outer != noIndex; outer = parentOf(program.op(outer)))
      reached.insert(outer);
  }
  while (!callers.empty()) {
    const uint32_t caller = callers.back();
    callers.pop_back();
    for (auto call = std::ranges::lower_bound(allCalls, std::pair(caller, 0U));
         call != allCalls.end() && call->first < program.op(caller).end(); ++call)
      if (reached.insert(call->second).second) {
        count += marks.ops.within(call->second, program.op(call->second).end());
        callers.push_back(call->second);
      }
  }
  return count;
}

bool GraphSource::canFold(uint32_t op) const {
  const uint32_t shown = shownOp(snapshot, op);
  const auto &operands = program.op(shown).operands();
  // An island's own operands are control edges, which must stay in sight.
  if ((shown != op && !program.op(op).operands().empty()) ||
      marks.ops.within(op, program.op(op).end()).marked > 0)
    return false;
  if (program.is(op, addresses))
    return std::ranges::all_of(operands, [&](uint32_t value) {
      const uint32_t owner = valueAt(snapshot, value).owner();
      return isBlockArgument(snapshot, value)
                 ? valueAt(snapshot, value).block() == 0 && !symbolOf(snapshot, owner).empty()
                 : foldsIntoUsers(owner);
    });
  if (operands.size() > 1)
    return false;
  if (operands.empty())
    return program.op(shown).constant() ||
           (program.is(shown, sources) && program.op(shown).result_count() == 1);
  const uint32_t definer = program.definer(operands[0]);
  if (definer == noIndex)
    return program.name(shown) == "tf.ReadVariableOp" && !written.contains(operands[0]);
  return program.is(shown, carriers) && !program.is(shownOp(snapshot, definer), carriers) &&
         foldsIntoUsers(definer);
}

uint32_t GraphSource::onlyCallOf(uint32_t function) const {
  if (std::ranges::count(allCalls, function, &std::pair<uint32_t, uint32_t>::second) != 1)
    return noIndex;
  const uint32_t call =
      std::ranges::find(allCalls, function, &std::pair<uint32_t, uint32_t>::second)->first;
  return program.is(call, "func.call tf.*PartitionedCall") ? call : noIndex;
}

uint32_t GraphSource::behindWrappers(uint32_t value) const {
  for (int depth = 0; depth < 2 * deepestWrapper; ++depth) {
    const uint32_t definer = program.definer(value);
    if (definer == noIndex ||
        !program.is(definer, "tf_executor.island tf_executor.graph tf.Identity"))
      break;
    value = program.passedOn(value);
  }
  return value;
}

std::string GraphSource::inputName(uint32_t value) const {
  for (int depth = 0; depth < deepestWrapper && value != noIndex; ++depth) {
    const uint32_t function = valueAt(snapshot, value).owner();
    if (!isBlockArgument(snapshot, value) || valueAt(snapshot, value).block() > 0 ||
        symbolOf(snapshot, function).empty())
      break;
    const uint32_t position = value - program.op(function).first_value();
    if (std::string name = portName(snapshot, function, PortSide::Input, position); !name.empty())
      return name;
    const uint32_t call = onlyCallOf(function);
    value = call == noIndex ? noIndex
                            : behindWrappers(program.operand(call, static_cast<int>(position)));
  }
  return {};
}

std::string GraphSource::outputName(uint32_t function, size_t position) const {
  for (int depth = 0; depth < deepestWrapper; ++depth) {
    if (std::string name = portName(snapshot, function, PortSide::Output, position); !name.empty())
      return name;
    const uint32_t call = onlyCallOf(function);
    if (call == noIndex)
      break;
    for (function = call; function != 0 && symbolOf(snapshot, function).empty();)
      function = parentOf(program.op(function));
    const auto &returned = program.op(program.op(function).end() - 1).operands();
    const auto result = std::ranges::find(returned, program.op(call).first_value() + position,
                                          [&](uint32_t value) { return behindWrappers(value); });
    if (function == 0 || result == returned.end())
      break;
    position = result - returned.begin();
  }
  return {};
}

uint32_t GraphSource::functionEndedBy(uint32_t terminator) const {
  const proto::Op &op = program.op(terminator);
  if (!op.terminator() || !op.successors().empty())
    return noIndex;
  uint32_t holder = parentOf(op);
  // A function that has a graph returns what the graph fetches, and does nothing else.
  if (program.name(holder) == "tf_executor.graph")
    holder = parentOf(program.op(holder));
  return symbolOf(snapshot, holder).empty() ? noIndex : holder;
}

} // namespace stepwell
