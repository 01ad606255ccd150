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

uint32_t Flow::source(uint32_t value) const {
  const uint32_t owner = valueAt(snapshot, value).owner();
  const proto::Op &op = opAt(snapshot, owner);
  const std::string &name = opName(snapshot, owner);
  const uint32_t index = value - op.first_value();
  const bool loop = name.find("While") != std::string::npos || name.ends_with(".while");
  if (index >= op.result_count()) {
    const uint32_t position = index - op.result_count();
    if (auto caller = callers.find(owner); caller != callers.end())
      return operandOf(opAt(snapshot, caller->second.front()), position, op.argument_count());
    return loop && op.operands_size() > 0
               ? op.operands(static_cast<int>(position) % op.operands_size())
               : noIndex;
  }
  if (std::ranges::count(wrappers, name) > 0)
    return yielded(owner, index);
  if (name.starts_with("tf.Identity") || name == "tensor.cast" ||
      (loop && partsOf(snapshot, value).element.starts_with("!tf_type.resource")))
    return operandOf(op, index, op.result_count());
  if (name.ends_with("Call") || name == "func.call")
    for (const char *attribute : {"f", "callee"})
      if (std::string_view callee = attributeOf(snapshot, owner, attribute); !callee.empty())
        return yielded(symbol(unquoted(callee)), index);
  return noIndex;
}

std::vector<uint32_t> Flow::sources(uint32_t value) const {
  const uint32_t owner = valueAt(snapshot, value).owner();
  const proto::Op &op = opAt(snapshot, owner);
  std::vector<uint32_t> found;
  if (const auto calls = callers.find(owner);
      calls != callers.end() && isBlockArgument(snapshot, value))
    for (const uint32_t call : calls->second)
      found.push_back(operandOf(opAt(snapshot, call), value - op.first_value() - op.result_count(),
                                op.argument_count()));
  else
    found.push_back(source(value));
  std::erase(found, noIndex);
  return found;
}

uint32_t Flow::root(uint32_t value) const {
  // Recursive functions make cycles.
  for (int hops = 0; hops < 1000 && source(value) != noIndex; ++hops)
    value = source(value);
  return value;
}

std::vector<std::string> Flow::inputsBehind(uint32_t value) const {
  constexpr std::array measures{"tf.Shape*", "tf.Size",    "tf.Rank",
                                "*.dim",     "*.shape_of", "*.get_dimension_size"};
  std::vector<std::string> names;
  std::set<uint32_t> seen;
  for (std::vector<uint32_t> pending{value}; !pending.empty();) {
    value = root(pending.back());
    pending.pop_back();
    const uint32_t owner = valueAt(snapshot, value).owner();
    if (!seen.insert(value).second || matchesAny(measures, opName(snapshot, owner)))
      continue;
    if (!isBlockArgument(snapshot, value))
      std::ranges::copy(opAt(snapshot, owner).operands(), std::back_inserter(pending));
    else if (opAt(snapshot, owner).parent() == 0)
      addOnce(names, inputName(value));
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
