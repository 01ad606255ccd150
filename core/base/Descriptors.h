// Paths that stand for open files, such as /dev/stdout, and plain transfers on descriptors.
#pragma once

#include "core/base/Result.h"

#include <filesystem>
#include <optional>
#include <string_view>

namespace stepwell {

/// Follows every link, as opening the path would. The file at the end need not exist, but its
/// folder must. A link to one of this process's descriptors is where it stops.
Result<std::filesystem::path> followLinks(const std::filesystem::path &path);

/// The descriptor that a path such as /dev/stdin or /dev/fd/63 stands for, if it stands for one.
std::optional<int> descriptorNamedBy(const std::filesystem::path &path);

/// Whether the path leads to the very file, pipe or terminal that the descriptor has open.
bool isOpenAs(const std::filesystem::path &path, int descriptor);

/// False, with errno set, unless all was written.
bool writeAll(int descriptor, std::string_view bytes);

} // namespace stepwell
