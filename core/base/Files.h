// Files that appear whole or not at all, and the folders of Stepwell's own installation.
#pragma once

#include "core/base/Result.h"

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// The folder above the running program's, which holds bin/, libexec/ and share/.
std::filesystem::path installRoot();

/// At most `limit` bytes from the start of the file. A whole one must be within `Limit::FileSize`.
Result<std::string> readFile(const std::string &path, size_t limit = std::string::npos);

/// A new folder, removed with all that is in it when this goes.
class ScratchFolder {
public:
  static Result<ScratchFolder> within(const std::filesystem::path &parent);
  /// Within $TMPDIR.
  static Result<ScratchFolder> temporary();
  ScratchFolder(ScratchFolder &&other) noexcept : folder(std::exchange(other.folder, {})) {}
  ScratchFolder &operator=(ScratchFolder &&) = delete;
  ~ScratchFolder();

  const std::filesystem::path &path() const { return folder; }

private:
  explicit ScratchFolder(std::filesystem::path folder) : folder(std::move(folder)) {}
  std::filesystem::path folder;
};

struct FinishedFile {
  std::filesystem::path scratch, destination;
};

/// Flushes all the files to disk, and only then renames each over its destination, whose
/// permissions it takes.
Status moveIntoPlace(const std::vector<FinishedFile> &files);

/// False, with errno set, unless the whole file was written and flushed.
bool copyInto(std::ostream &out, const std::filesystem::path &source);

/// Has `write` fill a scratch file, which then replaces `path`. A device or a pipe, which cannot
/// be replaced, gets a copy.
Status writeAtomically(const std::string &path,
                       const std::function<Status(const std::string &scratch)> &write);
Status writeFile(const std::string &path, std::string_view content);

} // namespace stepwell
