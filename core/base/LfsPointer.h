// Tells a file that Git LFS has not fetched yet.
#pragma once

#include "core/base/Result.h"

#include <filesystem>

namespace stepwell {

/// Fails if the file is only Git LFS's pointer to its content.
Status refusePointer(const std::filesystem::path &path);

} // namespace stepwell
