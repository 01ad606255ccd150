// Files that are made from a user's file, which may lie in a folder that cannot be written.
#pragma once

#include "core/base/Result.h"

#include <filesystem>
#include <functional>

namespace stepwell {

/// The folder in the user's cache that `fill` has filled from this version of `source`, now or
/// earlier. It appears whole or not at all, and is made again if it was damaged since. `purpose`
/// tells several for one source apart. Folders that have not been asked for in two weeks are
/// removed.
Result<std::filesystem::path>
cachedFolder(const std::filesystem::path &source, std::string_view purpose,
             const std::function<Status(const std::filesystem::path &)> &fill);

/// The same for one file, which has the name of its source.
Result<std::filesystem::path> cachedCopy(const std::filesystem::path &source,
                                         std::string_view purpose,
                                         const std::function<Result<std::string>()> &content);

/// The user's file that a path in the cache was made from. Any other path is its own origin.
std::string originOf(const std::string &path);

} // namespace stepwell
