// Works around MLIR 21's parser, which caches an attribute by its text without the dialect, and so
// reads #llvm.fastmath<none> as an earlier #arith.fastmath<none>.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stepwell {

/// The same IR, with spaces at the end of each attribute whose text another dialect has too.
/// Nothing if there is none.
std::optional<std::string> withoutAttributeCollisions(std::string_view ir);

} // namespace stepwell
