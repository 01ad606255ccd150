// Hides the made-up numbers that XLA's parser gives elided constants.
#include "core/engine/xla/Opaque.h"

#include "core/engine/xla/Elided.h"

#include <re2/re2.h>

#include <format>

namespace stepwell::hlo {

xla::HloModuleProto opaqueProto(const Module &module) {
  xla::HloModuleProto proto = module.hlo->ToProto();
  int count = 0;
  for (xla::HloComputationProto &computation : *proto.mutable_computations())
    for (xla::HloInstructionProto &instruction : *computation.mutable_instructions())
      if (instruction.opcode() == "constant" && module.elided.contains(instruction.name())) {
        instruction.set_opcode("custom-call");
        instruction.set_custom_call_target(std::format("{}{}", elidedTargetPrefix, count++));
        instruction.set_custom_call_api_version(xla::API_VERSION_ORIGINAL);
        instruction.clear_literal();
      }
  return proto;
}

Result<std::unique_ptr<xla::HloModule>> opaqueCopy(const Module &module) {
  if (module.elided.empty())
    return module.hlo->Clone("");
  auto copy = xla::HloModule::CreateFromProto(opaqueProto(module), module.hlo->config());
  if (!copy.ok())
    return Error{std::format("XLA refuses the module: {}", copy.status().message())};
  return std::move(*copy);
}

std::string withElidedConstants(std::string text) {
  static const RE2 call(R"(custom-call\(\), custom_call_target=")" +
                        RE2::QuoteMeta(elidedTargetPrefix) + R"(\d+")");
  RE2::GlobalReplace(&text, call, "constant({...})");
  return text;
}

void restoreElidedConstants(xla::HloModuleProto &proto) {
  for (xla::HloComputationProto &computation : *proto.mutable_computations())
    for (xla::HloInstructionProto &instruction : *computation.mutable_instructions())
      if (instruction.custom_call_target().starts_with(elidedTargetPrefix)) {
        instruction.set_opcode("constant");
        instruction.clear_custom_call_target();
      }
}

} // namespace stepwell::hlo
