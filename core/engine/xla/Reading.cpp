// Reads HLO from text and from protobuf, with XLA's own parser.
#include "core/engine/xla/Reading.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/engine/xla/Opaque.h"
#include "core/engine/xla/Snapshots.h"
#include "core/engine/xla/Spelling.h"
#include "core/protocol/OpCounts.h"
#include "core/protocol/PlainCopy.h"

#include "xla/debug_options_flags.h"
#include "xla/hlo/ir/hlo_casting_utils.h"
#include "xla/hlo/ir/hlo_instructions.h"
#include "xla/hlo/parser/hlo_parser.h"

#include <absl/strings/str_join.h>
#include <google/protobuf/text_format.h>
#include <re2/re2.h>

namespace stepwell::hlo {
namespace {

Result<Module> fromProto(xla::HloModuleProto &proto, const std::string &name) {
  restoreElidedConstants(proto);
  auto config =
      xla::HloModule::CreateModuleConfigFromProto(proto, xla::DefaultDebugOptionsIgnoringFlags());
  auto module = config.ok() ? xla::HloModule::CreateFromProto(proto, *config,
                                                              /*prohibit_empty_literal=*/false)
                            : config.status();
  if (!module.ok())
    return Error{std::format("XLA refuses the module in {}: {}", name, module.status().message())};
  Module read{.hlo = std::move(*module)};
  for (const xla::HloComputation *computation : read.hlo->computations())
    for (const xla::HloInstruction *instruction : computation->instructions())
      if (const auto *constant = xla::DynCast<xla::HloConstantInstruction>(instruction);
          constant && !constant->HasLiteral())
        read.elided.emplace(constant->name());
  return read;
}

/// The module in whichever of the three messages `parse` can fill. Each wraps the one before.
template <typename Parse> Result<Module> fromAnyProto(Parse parse, const std::string &name) {
  auto whole = [](const xla::HloModuleProto &module) { return module.computations_size() > 0; };
  if (xla::HloProto wrapper; parse(wrapper) && whole(wrapper.hlo_module()))
    return fromProto(*wrapper.mutable_hlo_module(), name);
  if (xla::HloModuleProto module; parse(module) && whole(module))
    return fromProto(module, name);
  if (xla::HloSnapshot snapshot; parse(snapshot) && whole(snapshot.hlo().hlo_module()))
    return fromProto(*snapshot.mutable_hlo()->mutable_hlo_module(), name);
  return Error{
      std::format("{} is no whole HloProto or HloModuleProto. It may be truncated: copy or "
                  "dump it again.",
                  name)};
}

void addTensors(const xla::Shape &shape, const std::string &name,
                google::protobuf::RepeatedPtrField<proto::TensorInfo> &tensors) {
  for (const auto &leaf : xla::ShapeUtil::GetLeafShapes(shape)) {
    proto::TensorInfo &tensor = *tensors.Add();
    tensor.set_name(leaf.index.empty() ? name : name + "." + absl::StrJoin(leaf.index, "."));
    tensor.set_type(elementName(leaf.shape.element_type()));
    tensor.set_ranked(true);
    for (const int64_t size : leaf.shape.dimensions())
      tensor.add_shape(static_cast<int32_t>(size));
  }
}

} // namespace

Result<Module> parseText(std::string_view text, const std::string &name) {
  Respelled respelled = respell(text);
  auto module = xla::ParseAndReturnUnverifiedModule(respelled.text);
  if (!module.ok()) {
    // The message goes on to quote the line, and may list every later fault too.
    static const RE2 firstFault(R"((\d+):(\d+): error: (.*[^:\n])\n)");
    FileLocation at{name};
    std::string fault;
    if (RE2::PartialMatch(module.status().message(), firstFault, &at.line, &at.column, &fault))
      return Error{.message =
                       std::format("{}:{}: XLA cannot parse this line: {}", name, at.line, fault),
                   .location = at};
    return Error{std::format("XLA cannot parse {}: {}", name, module.status().message())};
  }
  return Module{std::move(*module), std::move(respelled.elided), std::move(respelled.missing),
                respelled.fragment};
}

Result<Module> parseProto(const std::string &bytes, const std::string &name) {
  return fromAnyProto([&](auto &message) { return message.ParseFromString(bytes); }, name);
}

Result<Module> readModel(const proto::ModelFile &file) {
  const std::string &path = file.path();
  STEPWELL_TRY(content, readFile(pathToRead(file, path)));
  if (!file.text())
    return parseProto(content, path);
  static const RE2 protoText(R"(^\s*(?:#.*\s*)*(?:hlo_module \{|hlo \{|name: "))");
  if (!RE2::PartialMatch(content, protoText))
    return parseText(content, path);
  google::protobuf::TextFormat::Parser parser;
  parser.AllowUnknownField(true);
  return fromAnyProto([&](auto &message) { return parser.ParseFromString(content, &message); },
                      path);
}

proto::ModelInfo describe(const Module &module) {
  proto::ModelInfo info;
  info.set_format(module.fragment      ? "XLA HLO (a piece of a module)"
                  : module.optimized() ? "XLA HLO (optimized)"
                                       : "XLA HLO");
  const xla::HloComputation &entry = *module.hlo->entry_computation();
  proto::Signature &signature = *info.add_signatures();
  signature.set_name(validUtf8(std::string(entry.name())));
  for (const xla::HloInstruction *parameter : entry.parameter_instructions())
    addTensors(parameter->shape(), validUtf8(std::string(parameter->name())),
               *signature.mutable_inputs());
  addTensors(entry.root_instruction()->shape(), "result", *signature.mutable_outputs());

  std::map<std::string, uint32_t> counts;
  for (const xla::HloComputation *computation : module.hlo->computations())
    if (!module.missing.contains(computation->name()))
      for (const xla::HloInstruction *instruction : computation->instructions())
        ++counts[opName(*instruction)];
  addOpCounts(counts, info);
  if (!module.missing.empty())
    info.add_warnings(std::format("The text calls computations that it does not hold: {}. It can "
                                  "be explored, and not compiled.",
                                  absl::StrJoin(module.missing, ", ")));
  if (!module.elided.empty())
    info.add_warnings(
        std::format("The file leaves out the values of {} of its constants, as {{...}}. It can be "
                    "explored, and not compiled. XLA_FLAGS=--xla_dump_large_constants dumps them.",
                    module.elided.size()));
  return info;
}

} // namespace stepwell::hlo
