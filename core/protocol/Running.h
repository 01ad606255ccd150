// What the passes that make a step run, and the code that asks for them, agree on.
#pragma once

#include <string_view>

namespace stepwell {

/// Its step shows LLVM IR. The engine keeps the module of the step before, and no pass can follow.
inline constexpr std::string_view translationPass = "stepwell-translate-to-llvm-ir";

/// With a position, these name the outputs that stepwell-expose-values adds: one of its values, and
/// what a buffer that is an argument holds in the end.
inline constexpr std::string_view exposedValue = "stepwell.value.";
inline constexpr std::string_view exposedArgument = "stepwell.argument.";

} // namespace stepwell
