// What the parts of the cost analysis share: who uses what, who calls whom, and sizes.
#include "core/analysis/cost/Program.h"

#include "core/base/Text.h"

#include <charconv>

namespace stepwell::cost {
namespace {

/// Ops whose result is their first operand's memory.
constexpr std::string_view views =
    "tf.Identity tf.ReadVariableOp tf.StopGradient tf.EnsureShape tf.Reshape tf.Squeeze "
    "tf.ExpandDims tfl.reshape tfl.squeeze tfl.expand_dims *hlo.reshape tosa.reshape tensor.cast "
    "*.collapse_shape *.expand_shape memref.cast memref.subview memref.view memref.reshape "
    "hlo.bitcast hlo.get-tuple-element memref.reinterpret_cast bufferization.to_* "
    "builtin.unrealized_conversion_cast";

/// The first number in an element type is its width: "bf16", "!quant.uniform<i8:f32, ...>".
double bytesOfElement(const proto::Snapshot &snapshot, std::string_view element) {
  if (element == "index")
    return 8;
  if (element.starts_with("vector<")) {
    TypeParts lanes = partsOfPrinted(snapshot, element);
    lanes.tensor = true;
    return Shape(snapshot, lanes).bytes().value;
  }
  if (element.starts_with("!tf_type.resource") || element.starts_with("!tf_type.variant"))
    return 0;
  const size_t digit = element.find_first_of("0123456789");
  int bits = 0;
  if (digit != std::string_view::npos)
    std::from_chars(element.data() + digit, element.data() + element.size(), bits);
  return (bits == 1 ? 1 : bits / 8.0) * (element.starts_with("complex<") ? 2 : 1);
}

} // namespace

std::vector<int64_t> integersIn(std::string_view text) {
  text = text.substr(0, text.find(" : "));
  std::vector<int64_t> numbers;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])))
      continue;
    int64_t number = 0;
    const auto [end, fault] = std::from_chars(text.data() + at, text.data() + text.size(), number);
    if (fault == std::errc()) {
      numbers.push_back(number);
      at = end - text.data();
    }
  }
  return numbers;
}

Shape::Shape(const proto::Snapshot &snapshot, TypeParts parts) {
  sizes = std::move(parts.shape);
  ranked = parts.ranked;
  if (parts.tensor || parts.memref)
    elementBytes = bytesOfElement(snapshot, parts.element);
}

Figure Shape::size(int64_t axis) const {
  axis += axis < 0 ? rank() : 0;
  if (axis < 0 || axis >= rank())
    return Figure::unknown();
  if (sizes[axis] >= 0)
    return {static_cast<double>(sizes[axis])};
  return axis == 0 ? Figure{1, Figure::Trust::Assumed} : Figure::unknown();
}

Figure Shape::elements() const { return elementsWithout(rank()); }

Figure Shape::elementsWithout(int64_t axis) const {
  Figure count = ranked ? Figure{1} : Figure::unknown();
  for (int other = 0; other < rank(); ++other)
    if (other != axis && other != axis + rank())
      count = count * size(other);
  return count;
}

Figure Shape::bytes() const { return elements() * Figure{elementBytes}; }

Program::Program(const proto::Snapshot &snapshot)
    : snapshot(snapshot), usersByValue(snapshot.values_size()) {
  for (uint32_t index = 1; index < opCount(snapshot); ++index) {
    for (const uint32_t value : op(index).operands())
      usersByValue[value].push_back(index);
    if (const std::string_view defined = symbolOf(snapshot, index); !defined.empty())
      symbols.emplace(unquoted(defined), index);
  }
}

bool Program::is(uint32_t index, std::string_view patterns) const {
  const auto [verdict, fresh] = verdicts[patterns].try_emplace(op(index).name());
  if (fresh)
    verdict->second = matchesAny(split(patterns, ' '), name(index));
  return verdict->second;
}

uint32_t Program::operand(uint32_t index, int position) const {
  const auto &operands = op(index).operands();
  position += position < 0 ? operands.size() : 0;
  return position >= 0 && position < operands.size() ? operands[position] : noIndex;
}

Shape Program::shape(uint32_t value) const {
  return Shape(snapshot, value == noIndex
                             ? TypeParts{.tensor = true, .ranked = false, .element = "f32"}
                             : partsOf(snapshot, value));
}

uint32_t Program::definer(uint32_t value) const {
  return value == noIndex || isBlockArgument(snapshot, value) ? noIndex
                                                              : valueAt(snapshot, value).owner();
}

uint32_t Program::symbol(std::string_view reference) const {
  const auto found = symbols.find(unquoted(reference));
  return found == symbols.end() ? noIndex : found->second;
}

uint32_t Program::entry(std::string_view wanted) const {
  uint32_t found = noIndex;
  for (uint32_t index = 1; index < opCount(snapshot); ++index) {
    if (!is(index, "func.func llvm.func hlo.computation") || op(index).end() == index + 1)
      continue;
    if (answersTo(snapshot, index, wanted))
      return index;
    const std::string exported = unquoted(attribute(index, "tf_saved_model.exported_names"));
    const bool callable = attribute(index, "sym_visibility") != "\"private\"" &&
                          attribute(index, "tf_saved_model.initializer_type").empty() &&
                          !exported.starts_with("__tf_saved_model_session_initializer");
    if (callable && (found == noIndex || symbolOf(snapshot, index) == "main"))
      found = index;
  }
  return found;
}

std::vector<Call> Program::calls(uint32_t index) const {
  std::vector<Call> found;
  const auto &attributes = op(index).attributes();
  for (int i = 1; i < attributes.size(); i += 2) {
    auto add = [&](std::string_view reference) {
      if (reference.starts_with("#tf_type.func<"))
        reference = listItems(reference.substr(reference.find('<'))).front();
      if (const uint32_t function = symbol(reference);
          function != noIndex && is(function, "func.func llvm.func hlo.computation"))
        found.push_back({stringAt(snapshot, attributes[i - 1]), function});
    };
    const std::string &text = stringAt(snapshot, attributes[i]);
    if (text.starts_with('@') || text.starts_with("#tf_type.func<@"))
      add(text);
    else if (text.starts_with("[@"))
      std::ranges::for_each(listItems(text), add);
  }
  return found;
}

std::vector<uint32_t> Program::callees(uint32_t index) const {
  std::vector<uint32_t> functions;
  for (const Call &call : calls(index))
    functions.push_back(call.function);
  return functions;
}

std::vector<uint32_t> Program::argumentsOf(Body body) const {
  const proto::Op &owner = op(body.op);
  std::vector<uint32_t> arguments;
  for (uint32_t i = 0; i < owner.argument_count(); ++i) {
    const uint32_t value = owner.first_value() + owner.result_count() + i;
    if (valueAt(snapshot, value).region() == body.region && valueAt(snapshot, value).block() == 0)
      arguments.push_back(value);
  }
  return arguments;
}

uint32_t Program::lastOpOf(Body body) const {
  uint32_t last = noIndex;
  for (const uint32_t child : childrenOf(snapshot, body.op))
    last = op(child).region() == body.region ? child : last;
  return last;
}

uint32_t Program::passedOn(uint32_t value) const {
  const uint32_t owner = definer(value);
  if (owner == noIndex)
    return noIndex;
  const auto position = static_cast<int>(value - op(owner).first_value());
  // A fusion's parameter has the value that it stands for as its operand.
  if (name(owner) == "hlo.parameter")
    return operand(owner, 0);
  if (is(owner, "tf_executor.island tf_executor.graph"))
    return operand(op(owner).end() - 1, position);
  return name(owner) == "tf.IdentityN" || (position == 0 && is(owner, views))
             ? operand(owner, position)
             : noIndex;
}

} // namespace stepwell::cost
