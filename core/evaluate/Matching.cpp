// Matches the inputs and the outputs of one step with those of another.
#include "core/evaluate/Matching.h"

#include "core/base/Text.h"
#include "core/formats/InputSpec.h"

#include <format>

namespace stepwell {
namespace {

using Ones = std::vector<const Port *>;

/// A name such as "input0" says only where a port is, and ports come and go.
bool isNamed(const Port &port) {
  const std::string &name = port.array.name();
  const std::string_view stem = std::string_view(name).substr(0, name.find_first_of("0123456789"));
  size_t position = 0;
  return !(stem == "input" || stem == "output" || stem == "arg" || stem == "result") ||
         !readNumber(std::string_view(name).substr(stem.size()), position);
}

bool sameName(const Port &first, const Port &second) {
  return withoutFirstPort(first.array.name()) == withoutFirstPort(second.array.name());
}

/// Bufferization and the llvm dialect drop the signs of integers.
bool sameStorage(const proto::Array &first, const proto::Array &second) {
  const ElementType &one = typeOf(first), &other = typeOf(second);
  return &one == &other || (one.whole() && other.whole() && one.bytes == other.bytes);
}

bool fits(const Port &port, const Port &given) {
  return sameStorage(port.array, given.array) &&
         std::ranges::equal(
             port.array.shape(), given.array.shape(),
             [](int64_t wanted, int64_t size) { return wanted < 0 || wanted == size; });
}

Ones pointersTo(const std::vector<Port> &ports) {
  Ones pointers;
  for (const Port &port : ports)
    pointers.push_back(&port);
  return pointers;
}

template <typename Test> const Port *takeFirst(Ones &ports, Test test) {
  const auto found = std::ranges::find_if(ports, [&](const Port *port) { return test(*port); });
  if (found == ports.end())
    return nullptr;
  const Port *taken = *found;
  ports.erase(found);
  return taken;
}

/// By port. Unused inputs may have been dropped, and then only its type can tell a port.
Result<Ones> chooseInputs(const std::vector<Port> &ports, const std::vector<Port> &given) {
  Ones free = pointersTo(given), chosen;
  std::vector<size_t> open;
  for (const Port &port : ports) {
    chosen.push_back(
        takeFirst(free, [&](const Port &input) { return isNamed(port) && sameName(port, input); }));
    if (!chosen.back() && !port.state)
      open.push_back(chosen.size() - 1);
  }
  if (const Port *state = takeFirst(free, std::mem_fn(&Port::state)))
    return Error{std::format("It cannot be given the state '{}'.", state->array.name())};
  const bool inOrder = open.size() >= free.size();
  for (const size_t i : open) {
    auto suits = [&](const Port &input) { return inOrder || fits(ports[i], input); };
    chosen[i] = takeFirst(free, suits);
    if (!inOrder && (!chosen[i] || takeFirst(free, suits)))
      return Error{std::format("Nothing says which of the model's inputs its '{}' is.",
                               ports[i].array.name())};
  }
  return chosen;
}

bool isResult(const Port &port) { return !port.state && !port.argument; }

} // namespace

Result<BoundInputs> bindInputs(const Ports &ports, const std::vector<Port> &given, uint8_t poison) {
  STEPWELL_TRY(chosen, chooseInputs(ports.inputs, given));
  BoundInputs bound;
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Port &port = ports.inputs[i];
    const std::string &name = port.array.name();
    if (!chosen[i] && port.state)
      continue;
    if (bound.arrays.size() < i)
      return Error{std::format("'{}' follows the state '{}', so that needs a value too.", name,
                               ports.inputs[bound.arrays.size()].array.name())};
    if (chosen[i] && !fits(port, *chosen[i]))
      return Error{std::format("Its input '{}' is {}, and the model's is {}.", name,
                               describeArray(port.array), describeArray(chosen[i]->array))};
    proto::Array &array = bound.arrays.emplace_back(chosen[i] ? chosen[i]->array : port.array);
    array.set_type(port.array.type());
    if (chosen[i])
      continue;
    if (std::ranges::none_of(ports.outputs, [&](const Port &output) {
          return output.argument && sameName(output, port);
        }))
      return Error{std::format("It has an input '{}', which the model lacks.", name)};
    const ElementType &type = typeOf(array);
    array.mutable_data()->assign(elementCount(array) * type.parts() * type.bytes,
                                 static_cast<char>(type.mlir == "i1" ? poison >> 7U : poison));
    bound.spare.push_back(name);
  }
  return bound;
}

Result<std::vector<std::optional<proto::Array>>>
matchOutputs(const std::vector<Port> &got, const std::vector<Port> &wanted, const Agrees &agrees) {
  Ones free = pointersTo(got), chosen;
  std::vector<size_t> open;
  for (const Port &port : wanted) {
    chosen.push_back(takeFirst(free, [&](const Port &output) {
      return (isNamed(port) || port.argument) && port.argument == output.argument &&
             sameName(port, output);
    }));
    if (!chosen.back() && isResult(port))
      open.push_back(chosen.size() - 1);
  }
  auto asWanted = [](const Port &output, const Port &port) {
    proto::Array array = output.array;
    if (port.storedAs && typeOf(array).whole())
      array = dequantized(array, *port.storedAs);
    else if (!port.foreign && sameStorage(array, port.array))
      array.set_type(port.array.type());
    array.set_name(port.array.name());
    return array;
  };
  const bool inOrder = std::ranges::count_if(free, [](const Port *port) {
                         return isResult(*port);
                       }) == std::ssize(open);
  for (const size_t i : open)
    chosen[i] = takeFirst(free, [&](const Port &output) {
      return inOrder
                 ? isResult(output)
                 : fits(wanted[i], output) && agrees(asWanted(output, wanted[i]), wanted[i].array);
    });
  // Results that have become arguments come last.
  std::ranges::stable_partition(free,
                                [](const Port *port) { return !port->argument || port->spare; });
  for (const size_t i : open) {
    if (!chosen[i])
      chosen[i] = takeFirst(free, [&](const Port &output) { return fits(wanted[i], output); });
    if (!chosen[i])
      return Error{std::format("None of its outputs stands for '{}'.", wanted[i].array.name())};
  }
  std::vector<std::optional<proto::Array>> matched;
  for (size_t i = 0; i < wanted.size(); ++i)
    matched.push_back(chosen[i] ? std::optional(asWanted(*chosen[i], wanted[i])) : std::nullopt);
  return matched;
}

} // namespace stepwell
