// Hides the made-up numbers that XLA's parser gives elided constants.
#pragma once

#include "core/base/Result.h"
#include "core/engine/xla/Module.h"

namespace stepwell::hlo {

/// The module with a custom call for each elided constant, as Elided.h describes it.
xla::HloModuleProto opaqueProto(const Module &module);
Result<std::unique_ptr<xla::HloModule>> opaqueCopy(const Module &module);

/// Writes those custom calls in HLO text as `constant({...})` again.
std::string withElidedConstants(std::string text);

/// Makes them elided constants again, which have no literal.
void restoreElidedConstants(xla::HloModuleProto &proto);

} // namespace stepwell::hlo
