// Reads zip and tar archives, and single compressed files.
#pragma once

#include "core/base/Limits.h"
#include "core/base/Result.h"

#include <filesystem>
#include <string>
#include <vector>

namespace stepwell {

/// By the first 512 bytes of a file.
bool isArchive(std::string_view head);

/// The names in a zip archive, as far as they can be read.
std::vector<std::string> namesInZip(const std::filesystem::path &path);

struct ZipMember {
  std::string name;
  std::string content;
};

/// The files of a whole zip archive, each checked against its checksum.
Result<std::vector<ZipMember>> readZip(const std::filesystem::path &path, const Limits &limits);

/// The archive's only file, or the innermost folder that holds them all. Nothing is written outside
/// the cache: a link, an absolute path, `..`, or more than the limit file-size is an error.
Result<std::filesystem::path> unpack(const std::filesystem::path &path, const Limits &limits);

} // namespace stepwell
