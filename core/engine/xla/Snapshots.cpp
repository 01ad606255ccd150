// Makes the snapshot of an HLO module.
#include "core/engine/xla/Snapshots.h"

#include "core/base/Brackets.h"
#include "core/base/Encoding.h"
#include "core/protocol/Conventions.h"

#include "xla/primitive_util.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <unordered_map>

namespace stepwell::hlo {
namespace {

using xla::HloComputation;
using xla::HloInstruction;
using xla::HloOpcode;

// NOLINTNEXTLINE(misc-no-recursion)
std::string typeName(const xla::Shape &shape) {
  if (shape.IsTuple()) {
    std::vector<std::string> parts;
    for (const xla::Shape &part : shape.tuple_shapes())
      parts.push_back(typeName(part));
    return "tuple<" + absl::StrJoin(parts, ", ") + ">";
  }
  if (!shape.IsArray())
    return "!hlo." + elementName(shape.element_type());
  std::string text = "tensor<";
  for (int axis = 0; axis < shape.dimensions_size(); ++axis)
    text += (shape.is_dynamic_dimension(axis) ? "?" : std::to_string(shape.dimensions(axis))) + "x";
  return text + elementName(shape.element_type()) + ">";
}

/// Each as "name=value". XLA gives some, such as a dot's dimensions, several to a string.
std::vector<std::string> attributesOf(const HloInstruction &instruction,
                                      const xla::HloPrintOptions &options) {
  std::vector<std::string> attributes;
  for (const std::string &text : instruction.ExtraAttributesToString(options)) {
    size_t start = 0;
    // The brackets shift each position by one.
    for (const size_t afterComma : scanBrackets("(" + text + ")", 0).commas)
      if (text.compare(afterComma, 1, " ") == 0) {
        attributes.push_back(text.substr(start, afterComma - 1 - start));
        start = afterComma + 1;
      }
    attributes.push_back(text.substr(start));
  }
  return attributes;
}

class Builder {
public:
  explicit Builder(const Module &module) : module(module) {
    stringId("");
    typeId("");
  }

  proto::Snapshot run() && {
    const xla::HloModule &hlo = *module.hlo;
    const int top = open("hlo.module", -1);
    if (module.fragment)
      addAttribute(top, "fragment", "true");
    if (hlo.frontend_attributes().map().contains(fromElidedAttribute))
      addAttribute(top, fromElidedAttribute, "true");
    if (module.optimized())
      addAttribute(top, "optimized", "true");
    addLine(
        std::format("HloModule {}{}", hlo.name(), hlo.has_schedule() ? ", is_scheduled=true" : ""));
    for (const HloComputation *computation : hlo.MakeComputationPostOrder())
      if (!computation->IsFusionComputation() && !module.missing.contains(computation->name()))
        addComputation(*computation);
    close(top);
    snapshot.set_text(validUtf8(std::move(text)));
    snapshot.set_inferred(true);
    return std::move(snapshot);
  }

private:
  uint32_t stringId(std::string_view string) {
    const auto [id, isNew] = stringIds.try_emplace(std::string(string), snapshot.strings_size());
    if (isNew)
      snapshot.add_strings(validUtf8(id->first));
    return id->second;
  }

  /// Enters a type that has no shape, or whose shape the caller then fills in.
  int typeId(const std::string &name) {
    const auto [id, isNew] = typeIds.try_emplace(name, snapshot.types_size());
    if (isNew) {
      proto::Type &type = *snapshot.add_types();
      type.set_text(stringId(name));
      type.set_element(id->second);
    }
    return id->second;
  }

  int typeId(const xla::Shape &shape) {
    const int id = typeId(typeName(shape));
    if (proto::Type &type = *snapshot.mutable_types(id);
        shape.IsArray() && type.kind() != proto::Type::TENSOR) {
      type.set_kind(proto::Type::TENSOR);
      for (int axis = 0; axis < shape.dimensions_size(); ++axis)
        type.add_shape(shape.is_dynamic_dimension(axis) ? -1 : shape.dimensions(axis));
      type.set_element(typeId(elementName(shape.element_type())));
    }
    return id;
  }

  proto::Op &row(int op) { return *snapshot.mutable_ops(op); }

  int open(std::string_view name, int parent) {
    proto::Op &op = *snapshot.add_ops();
    op.set_name(stringId(name));
    op.set_parent(parent);
    op.set_first_value(snapshot.values_size());
    op.set_first_line(lines);
    return snapshot.ops_size() - 1;
  }

  void close(int op) {
    row(op).set_end(snapshot.ops_size());
    row(op).set_last_line(std::max(row(op).first_line(), lines - 1));
  }

  void addLine(const std::string &line) {
    text += absl::StrReplaceAll(line, {{"\n", " "}}) + '\n';
    ++lines;
  }

  void addAttribute(int op, std::string_view name, std::string_view value) {
    row(op).add_attributes(stringId(name));
    row(op).add_attributes(stringId(value));
  }

  void addComputation(const HloComputation &computation) {
    addLine("");
    const int op = open("hlo.computation", 0);
    addAttribute(op, "sym_name", std::format("\"{}\"", computation.name()));
    if (!computation.IsEntryComputation())
      addAttribute(op, "sym_visibility", "\"private\"");
    row(op).set_label(stringId(computation.name()));
    addLine(std::format("{}%{} {{", computation.IsEntryComputation() ? "ENTRY " : "",
                        computation.name()));
    addBody(computation, op, "");
    close(op);
  }

  // NOLINTBEGIN(misc-no-recursion)
  void addBody(const HloComputation &body, int parent, const std::string &indent) {
    const xla::HloModule &hlo = *module.hlo;
    const bool scheduled = hlo.has_schedule() && hlo.schedule().is_computation_scheduled(&body);
    for (const HloInstruction *instruction : scheduled
                                                 ? hlo.schedule().sequence(&body).instructions()
                                                 : body.MakeInstructionPostOrder())
      addInstruction(*instruction, parent, indent + "  ");
    // HLO marks a root where MLIR has a terminator.
    const int result = open("hlo.return", parent);
    row(result).add_operands(values.at(body.root_instruction()));
    row(result).set_terminator(true);
    row(result).set_implicit(true);
    row(result).set_first_line(row(parent).first_line());
    row(result).set_last_line(row(parent).first_line());
    row(result).set_end(result + 1);
    addLine(indent + "}");
  }

  void addInstruction(const HloInstruction &instruction, int parent, const std::string &indent) {
    const int op = open(opName(instruction), parent);
    describe(instruction, op);
    std::string line = indent + (instruction.IsRoot() ? "ROOT " : "") + lineOf(instruction);
    const HloComputation *fused = instruction.opcode() == HloOpcode::kFusion
                                      ? instruction.fused_instructions_computation()
                                      : nullptr;
    if (fused && !module.missing.contains(fused->name())) {
      const std::string call = std::format(", calls=%{}", fused->name());
      if (const size_t at = line.find(call); at != std::string::npos)
        line.erase(at, call.size());
      addLine(line + ", calls={");
      for (int i = 0; i < std::min(fused->num_parameters(), instruction.operand_count()); ++i)
        arguments[fused->parameter_instruction(i)] = row(op).operands(i);
      addBody(*fused, op, indent);
    } else {
      addLine(line);
    }
    close(op);
  }
  // NOLINTEND(misc-no-recursion)

  std::string lineOf(const HloInstruction &instruction) const {
    std::string line = instruction.ToString(options);
    if (!module.isElided(instruction))
      return line;
    const size_t literal = line.find(" constant(");
    const size_t end = line.find(", metadata=", literal);
    return line.substr(0, literal) + " constant({...})" + line.substr(std::min(end, line.size()));
  }

  void describe(const HloInstruction &instruction, int op) {
    values[&instruction] = snapshot.values_size();
    proto::Value &value = *snapshot.add_values();
    value.set_type(typeId(instruction.shape()));
    value.set_owner(op);
    row(op).set_result_count(1);
    for (const HloInstruction *operand : instruction.operands())
      row(op).add_operands(values.at(operand));
    if (const auto argument = arguments.find(&instruction); argument != arguments.end())
      row(op).add_operands(argument->second);
    row(op).set_constant(instruction.IsConstant());
    row(op).set_label(stringId(instruction.name()));

    const xla::OpMetadata &metadata = instruction.metadata();
    row(op).set_op_type(stringId(metadata.op_type()));
    row(op).set_layer(stringId(metadata.op_name()));
    row(op).set_source(stringId(sourceOf(metadata)));
    if (module.isElided(instruction))
      addAttribute(op, "elided", "true");
    if (instruction.shape().IsArray() && instruction.shape().has_layout() &&
        instruction.shape().rank() > 1)
      addAttribute(op, "layout", instruction.shape().layout().ToString());
    for (const std::string &attribute : attributesOf(instruction, options))
      if (const size_t equals = attribute.find('='); equals != std::string::npos)
        addExtraAttribute(instruction, op, attribute.substr(0, equals),
                          attribute.substr(equals + 1));
    if (instruction.has_backend_config())
      addAttribute(op, "backend_config", instruction.raw_backend_config_string());
  }

  void addExtraAttribute(const HloInstruction &instruction, int op, const std::string &name,
                         std::string value) {
    if (name == "calls" && instruction.opcode() == HloOpcode::kFusion)
      return;
    if (name != "control-predecessors" && (value.starts_with('%') || value.starts_with("{%")))
      absl::StrReplaceAll({{"%", "@"}, {"{", "["}, {"}", "]"}}, &value);
    addAttribute(op, name, value);
  }

  std::string sourceOf(const xla::OpMetadata &metadata) const {
    if (!metadata.source_file().empty())
      return std::format("{}:{}", metadata.source_file(), metadata.source_line());
    const auto frame = module.hlo->get_stack_frame(metadata.stack_frame_id());
    return frame.empty() ? "" : std::format("{}:{}", frame.file_name, frame.line);
  }

  const Module &module;
  const xla::HloPrintOptions options = xla::HloPrintOptions().set_print_operand_shape(false);
  proto::Snapshot snapshot;
  std::string text;
  uint32_t lines = 0;
  std::unordered_map<std::string, uint32_t> stringIds;
  std::unordered_map<std::string, int> typeIds;
  /// The value that each instruction makes, and that each parameter of a fusion stands for.
  std::unordered_map<const HloInstruction *, uint32_t> values, arguments;
};

} // namespace

std::string opName(const HloInstruction &instruction) {
  return "hlo." + std::string(xla::HloOpcodeString(instruction.opcode()));
}

std::string elementName(xla::PrimitiveType type) {
  namespace kinds = xla::primitive_util;
  if (type == xla::PRED)
    return "i1";
  if (kinds::IsIntegralType(type))
    return (kinds::IsSignedIntegralType(type) ? "i" : "ui") + std::to_string(kinds::BitWidth(type));
  if (kinds::IsComplexType(type))
    return std::format("complex<f{}>", kinds::BitWidth(type) / 2);
  return kinds::LowercasePrimitiveTypeName(type);
}

proto::Snapshot snapshotOf(const Module &module) { return Builder(module).run(); }

} // namespace stepwell::hlo
