// What stepwell-mark-layers leaves for the code that emits a program.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace stepwell {

/// A function without arguments. The time from one call to the next belongs to the first's
/// location.
inline constexpr llvm::StringLiteral layerMark = "stepwell_mark_layer";

} // namespace stepwell
