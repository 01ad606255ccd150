// The start of a file, for telling what it is.
#pragma once

#include <filesystem>
#include <string>

namespace stepwell {

/// Recoded if it is text. Empty for what cannot be read, and for a pipe, which would block.
std::string headOf(const std::filesystem::path &path, size_t bytes);

} // namespace stepwell
