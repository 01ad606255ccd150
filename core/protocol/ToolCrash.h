// How an engine that runs the user's program tells its client that the program crashed.
#pragma once

#include <string_view>

namespace stepwell {

/// In front of a Response's `error`. The engine itself lives on.
inline constexpr std::string_view toolCrashPrefix = "crash: ";

} // namespace stepwell
