// How a constant whose value the file left out crosses from HLO to MLIR.
#pragma once

namespace stepwell {

/// It travels as a custom call of this name, so that no pass can compute with made-up numbers.
inline constexpr const char *elidedConstantTarget = "stepwell.elided";

} // namespace stepwell
