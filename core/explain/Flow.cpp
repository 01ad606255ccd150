// Follows values through a snapshot, across calls, islands and loops.
#include "core/explain/Flow.h"

#include "core/base/Text.h"
#include "core/ir/PortNames.h"
#include "core/ir/Types.h"
#include "core/protocol/Conventions.h"

namespace stepwell {

/// Ops whose results are just what their one region yields.
static constexpr std::array wrappers{"tf_executor.island", "tf_executor.graph",
                                     "tf_device.cluster",  "tf_device.launch",
                                     "shape.assuming",     "scf.execute_region"};

/// One of the last `count` operands. An op that calls may have others, such as a condition, in
/// front.
static uint32_t operandOf(const proto::Op &user, uint32_t position, uint32_t count) {
  const int at = user.operands_size() - static_cast<int>(count - position);
  return position < count && at >= 0 ? user.operands(at) : noIndex;
}

Flow::Flow(const proto::Snapshot &snapshot)
    : snapshot(snapshot), usersByValue(snapshot.values_size()) {
  for (uint32_t op = 0; op < opCount(snapshot); ++op) {
    for (uint32_t value : opAt(snapshot, op).operands())
      usersByValue[value].push_back(op);
    if (opAt(snapshot, op).parent() != 0)
      continue;
    if (std::string_view name = symbolOf(snapshot, op); !name.empty())
      symbols.emplace(unquoted(name), op);
    argumentAttributes[op] = listItems(attributeOf(snapshot, op, "arg_attrs"));
  }
  for (uint32_t op = 0; op < opCount(snapshot); ++op)
    for (uint32_t id : opAt(snapshot, op).attributes())
      if (const std::string &text = stringAt(snapshot, id); text.starts_with('@'))
        callers[symbol(unquoted(text))].push_back(op);
}

std::vector<uint32_t> Flow::results(uint32_t op) const {
  std::vector<uint32_t> found;
  for (uint32_t i = 0; i < opAt(snapshot, op).result_count(); ++i)
    found.push_back(opAt(snapshot, op).first_value() + i);
  return found;
}

std::vector<uint32_t> Flow::values(uint32_t op) const {
  std::vector<uint32_t> found = results(op);
  const auto &operands = opAt(snapshot, op).operands();
  found.insert(found.begin(), operands.begin(), operands.end());
  return found;
}

uint32_t Flow::symbol(const std::string &name) const {
  auto found = symbols.find(name);
  return found == symbols.end() ? noIndex : found->second;
}

uint32_t Flow::yielded(uint32_t op, uint32_t index) const {
  if (op == noIndex || opAt(snapshot, op).end() == op + 1)
    return noIndex;
  uint32_t last = opAt(snapshot, op).end() - 1;
  while (parentOf(opAt(snapshot, last)) != op)
    last = parentOf(opAt(snapshot, last));
  const auto &operands = opAt(snapshot, last).operands();
  return index < static_cast<uint32_t>(operands.size()) ? operands[static_cast<int>(index)]
                                                        : noIndex;
}

std::vector<ValueInCall> Flow::passedFor(const ValueInCall &argument) const {
  const uint32_t function = valueAt(snapshot, argument.value).owner();
  const proto::Op &op = opAt(snapshot, function);
  std::vector<uint32_t> meant = callers.at(function), outer = argument.calls;
  if (!outer.empty() && std::ranges::count(meant, outer.back()) > 0) {
    meant = {outer.back()};
    outer.pop_back();
  }
  const uint32_t position = argument.value - op.first_value() - op.result_count();
  std::vector<ValueInCall> passed;
  passed.reserve(meant.size());
  for (const uint32_t call : meant)
    passed.push_back({operandOf(opAt(snapshot, call), position, op.argument_count()), outer});
  return passed;
}

ValueInCall Flow::returnedFor(const ValueInCall &result, uint32_t function) const {
  // Recursion would pile calls up without end, and deep nesting would multiply the walks.
  constexpr size_t mostCallsKept = 3;
  const uint32_t call = valueAt(snapshot, result.value).owner();
  ValueInCall returned{yielded(function, result.value - opAt(snapshot, call).first_value()),
                       result.calls};
  if (const auto all = callers.find(function); all != callers.end() && all->second.size() > 1)
    returned.calls.push_back(call);
  if (returned.calls.size() > mostCallsKept)
    returned.calls.erase(returned.calls.begin());
  return returned;
}

std::vector<ValueInCall> Flow::sources(const ValueInCall &of) const {
  const uint32_t owner = valueAt(snapshot, of.value).owner();
  const proto::Op &op = opAt(snapshot, owner);
  const std::string &name = opName(snapshot, owner);
  const uint32_t index = of.value - op.first_value();
  const bool loop = name.find("While") != std::string::npos || name.ends_with(".while");
  std::vector<ValueInCall> found;
  if (index >= op.result_count()) {
    const auto position = static_cast<int>(index - op.result_count());
    if (callers.contains(owner))
      found = passedFor(of);
    else if (loop && op.operands_size() > 0)
      found.push_back({op.operands(position % op.operands_size()), of.calls});
  } else if (std::ranges::count(wrappers, name) > 0) {
    found.push_back({yielded(owner, index), of.calls});
  } else if (name.starts_with("tf.Identity") || name == "tensor.cast" ||
             (loop && partsOf(snapshot, of.value).element.starts_with("!tf_type.resource"))) {
    found.push_back({operandOf(op, index, op.result_count()), of.calls});
  } else if (name.ends_with("Call") || name == "func.call") {
    for (const char *attribute : {"f", "callee"})
      if (std::string_view callee = attributeOf(snapshot, owner, attribute); !callee.empty())
        found.push_back(returnedFor(of, symbol(unquoted(callee))));
  }
  std::erase_if(found, [](const ValueInCall &each) { return each.value == noIndex; });
  return found;
}

std::vector<ValueInCall> Flow::roots(const ValueInCall &of) const {
  std::vector<ValueInCall> ends, met{of};
  std::set<ValueInCall> seen{of};
  for (size_t next = 0; next < met.size(); ++next) {
    const std::vector<ValueInCall> before = sources(met[next]);
    if (before.empty())
      ends.push_back(met[next]);
    for (const ValueInCall &source : before)
      if (seen.insert(source).second)
        met.push_back(source);
  }
  // The chain has no end in a function that only calls itself.
  if (ends.empty())
    ends.push_back(of);
  return ends;
}

std::vector<uint32_t> Flow::makers(uint32_t value) const {
  std::vector<uint32_t> ops;
  for (const ValueInCall &root : roots({value}))
    ops.push_back(valueAt(snapshot, root.value).owner());
  return ops;
}

std::vector<ValueInCall> Flow::operandsBehind(const ValueInCall &of) const {
  std::vector<ValueInCall> operands;
  for (const uint32_t operand : opAt(snapshot, valueAt(snapshot, of.value).owner()).operands())
    operands.push_back({operand, of.calls});
  return operands;
}

std::vector<std::string> Flow::inputsBehind(uint32_t value) const {
  constexpr std::array measures{"tf.Shape*", "tf.Size",    "tf.Rank",
                                "*.dim",     "*.shape_of", "*.get_dimension_size"};
  std::vector<std::string> names;
  std::set<ValueInCall> seen;
  for (std::vector<ValueInCall> pending{ValueInCall{value}}; !pending.empty();) {
    const std::vector<ValueInCall> ends = roots(pending.back());
    pending.pop_back();
    for (const ValueInCall &root : ends) {
      const uint32_t owner = valueAt(snapshot, root.value).owner();
      if (!seen.insert(root).second || matchesAny(measures, opName(snapshot, owner)))
        continue;
      if (!isBlockArgument(snapshot, root.value))
        std::ranges::copy(operandsBehind(root), std::back_inserter(pending));
      else if (opAt(snapshot, owner).parent() == 0)
        addOnce(names, inputName(root.value));
    }
  }
  return names;
}

std::string_view Flow::argumentAttribute(uint32_t value, std::string_view name) const {
  return dictionaryValue(argumentDictionary(value), name);
}

std::string_view Flow::argumentDictionary(uint32_t value) const {
  const uint32_t owner = valueAt(snapshot, value).owner();
  const uint32_t position = value - opAt(snapshot, owner).first_value();
  auto found = argumentAttributes.find(owner);
  if (found == argumentAttributes.end() || position >= found->second.size())
    return {};
  return found->second[position];
}

std::string Flow::inputName(uint32_t value) const {
  const uint32_t owner = valueAt(snapshot, value).owner();
  const uint32_t position = value - opAt(snapshot, owner).first_value();
  const std::string name = portName(snapshot, owner, PortSide::Input, position);
  return name.empty() ? "arg" + std::to_string(position) : name;
}

std::string Flow::outputName(uint32_t function, size_t position) const {
  const std::string name = portName(snapshot, function, PortSide::Output, position);
  return name.empty() ? "result" + std::to_string(position) : name;
}

} // namespace stepwell
