// How a constant whose value the file left out passes through XLA, and crosses to and from MLIR.
#pragma once

#include <string_view>

namespace stepwell {

/// It travels as a custom call, so that no pass can compute with made-up numbers. The target is
/// this prefix and a number of its own, so that no pass takes two for equal.
inline constexpr std::string_view elidedTargetPrefix = "stepwell.elided.";

} // namespace stepwell
