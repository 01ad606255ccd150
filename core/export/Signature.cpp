// The arguments and results of a step's entry function.
#include "core/export/Signature.h"

#include "core/analysis/cost/Program.h"
#include "core/base/Codes.h"
#include "core/base/ElementTypes.h"
#include "core/ir/PortNames.h"
#include "core/protocol/Conventions.h"

#include <format>

namespace stepwell {
namespace {

/// Follows the buffer through its views. An op that declares no effects may have any.
bool mayBeWritten(const cost::Program &program, uint32_t buffer) {
  std::set<uint32_t> views{buffer};
  for (std::vector<uint32_t> open{buffer}; !open.empty();) {
    const uint32_t view = open.back();
    open.pop_back();
    for (const uint32_t user : program.users(view)) {
      const proto::Op &op = program.op(user);
      if (op.unknown_effects() || op.successors_size() > 0 ||
          program.is(user, "builtin.unrealized_conversion_cast memref.extract_aligned_* scf.*"))
        return true;
      for (uint32_t value = op.first_value(); value < op.first_value() + op.result_count(); ++value)
        if (partsOf(program.snapshot, value).memref && views.insert(value).second)
          open.push_back(value);
    }
  }
  return std::ranges::any_of(program.snapshot.accesses(), [&](const proto::Access &access) {
    return access.kind() == proto::Access::WRITE && views.contains(access.value());
  });
}

/// Whether the type fixes a stride or an offset that a row-major buffer does not have.
bool hasOtherStrides(std::string_view type, const std::vector<int64_t> &shape) {
  const size_t layout = type.find("strided<[");
  if (layout == std::string_view::npos)
    return type.find("affine_map<") != std::string_view::npos ||
           type.find(", #map") != std::string_view::npos;
  const size_t open = type.find('[', layout), close = type.find(']', layout);
  const std::vector<std::string_view> strides = listItems(type.substr(open, close + 1 - open));
  int64_t wanted = 1;
  for (size_t axis = std::min(strides.size(), shape.size()); axis-- > 0; wanted *= shape[axis])
    if (strides[axis] != "?" && strides[axis] != std::to_string(wanted))
      return true;
  const std::string_view offset = type.substr(close, type.find('>', close) - close);
  return offset.find_first_of("123456789") != std::string_view::npos;
}

FunctionPort portFor(const proto::Snapshot &snapshot, uint32_t function, PortSide side,
                     size_t position, uint32_t value) {
  FunctionPort port{.name = portName(snapshot, function, side, position),
                    .type = arrayTypeOf(snapshot, value),
                    .buffer = partsOf(snapshot, value).memref};
  const bool input = side == PortSide::Input;
  if (port.name.empty())
    port.name = std::format("{}{}", input ? "input" : "output", position);
  const auto attributes =
      listItems(attributeOf(snapshot, function, input ? "arg_attrs" : "res_attrs"));
  port.state = position < attributes.size() &&
               !dictionaryValue(attributes[position], initialAttribute).empty();
  port.strided =
      port.buffer && hasOtherStrides(valueType(snapshot, value), partsOf(snapshot, value).shape);
  return port;
}

Signature describe(const cost::Program &program, uint32_t function) {
  const proto::Snapshot &snapshot = program.snapshot;
  Signature signature{.symbol = std::string(symbolOf(snapshot, function))};
  for (const uint32_t value : program.argumentsOf({function})) {
    FunctionPort &port = signature.inputs.emplace_back(
        portFor(snapshot, function, PortSide::Input, signature.inputs.size(), value));
    port.written = port.buffer && mayBeWritten(program, value);
  }
  for (const uint32_t op : childrenOf(snapshot, function))
    if (program.is(op, "func.return llvm.return") && signature.outputs.empty())
      for (const uint32_t value : program.op(op).operands())
        signature.outputs.push_back(
            portFor(snapshot, function, PortSide::Output, signature.outputs.size(), value));
  return signature;
}

/// Whether another function could as well be the entry.
bool hasRival(const cost::Program &program, uint32_t function) {
  return std::ranges::any_of(childrenOf(program.snapshot, 0), [&](uint32_t op) {
    return op != function && program.is(op, "func.func llvm.func") &&
           program.op(op).end() > op + 1 &&
           program.attribute(op, "sym_visibility") != "\"private\"" &&
           program.attribute(op, "tf_saved_model.initializer_type").empty() &&
           !symbolOf(program.snapshot, op).starts_with("_mlir_ciface_");
  });
}

/// Once its buffers are pointers, a function seems to write to them all. So the earliest step with
/// the same type of function tells.
std::optional<Signature> beforeLowering(const Step &step, const std::string &symbol) {
  std::optional<Signature> found;
  std::string type;
  for (const Step *each = &step; each; each = each->parent.get()) {
    if (each->status != StepStatus::Changed || !each->snapshot || each->summary.text_only())
      continue;
    const SnapshotPtr snapshot = each->snapshot;
    const cost::Program program(*snapshot);
    const uint32_t function = program.symbol(symbol);
    if (function == noIndex || program.name(function) != "func.func" ||
        (found && type != program.attribute(function, "function_type"))) {
      if (found)
        break;
      continue;
    }
    type = program.attribute(function, "function_type");
    found = describe(program, function);
    if (std::ranges::none_of(each->summary.kinds(), [](const auto &kind) {
          return kind.name().starts_with("llvm.") || kind.name().starts_with("builtin.unrealized");
        }))
      break;
  }
  return found;
}

} // namespace

ArrayType arrayTypeOf(const proto::Snapshot &snapshot, uint32_t value) {
  const TypeParts parts = partsOf(snapshot, value);
  ArrayType type{.element = std::string(parts.element),
                 .shape = parts.ranked ? parts.shape : std::vector<int64_t>{-1},
                 .quantization = quantizationOf(parts.element)};
  if (type.quantization)
    type.element = type.quantization->storage;
  if (type.element == "u8" || type.element == "u16" || type.element == "u32")
    type.element.insert(1, "i");
  if (type.element == "index")
    type.element = "i64";
  if (type.element.starts_with("si"))
    type.element.erase(0, 1);
  if (!mlirElementType(type.element) || valueType(snapshot, value).starts_with("vector<"))
    type.element.clear();
  return type;
}

Result<Signature> signatureOf(const Step &step, std::string_view entry) {
  const SnapshotPtr snapshot = step.snapshot;
  const cost::Program program(*snapshot);
  const uint32_t function = program.entry(entry);
  if (function == noIndex)
    return Error{"It has no function to call.", Error::Kind::Failed};
  if (!answersTo(*snapshot, function, entry) && symbolOf(*snapshot, function) != "main" &&
      hasRival(program, function)) {
    Error open{"It has several public functions, and none is @main.", Error::Kind::BadInput};
    if (entry.empty())
      open.remedies = {{"Choose one", Setting::Signature}};
    return open;
  }
  Signature signature = describe(program, function);
  if (std::optional<Signature> earlier = beforeLowering(step, signature.symbol))
    signature = std::move(*earlier);
  signature.lowered = program.name(function) == "llvm.func";
  return signature;
}

bool isPlanned(const proto::Snapshot &snapshot) {
  return !attributeOf(snapshot, 0, "stepwell.bundle").empty();
}

} // namespace stepwell
