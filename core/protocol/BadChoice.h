// How an engine says that an emit request's options are at fault, and not the module.
#pragma once

#include <string_view>

namespace stepwell {

/// Starts the error of such a response.
inline constexpr std::string_view badChoicePrefix = "bad choice: ";

} // namespace stepwell
