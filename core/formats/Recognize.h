// Tells what kind of model a file or folder is, by its content alone.
#pragma once

#include "core/base/Limits.h"
#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <filesystem>
#include <string>

namespace stepwell {

/// What an archive holds, unpacked in the user's cache. Any other path comes back as it is.
Result<std::filesystem::path> unwrapped(const std::string &path, const Limits &limits);

/// The model may lie in an archive, or a few folders down.
/// Anything else is an error that says what the file is instead, where that can be told.
Result<proto::ModelFile> recognize(const std::string &path, const Limits &limits);

} // namespace stepwell
