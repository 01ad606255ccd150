// Reading files, scratch folders, and the folders of Stepwell's own installation.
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

/// In order, without hidden ones. Empty if the folder cannot be read.
std::vector<std::filesystem::path> entriesOf(const std::filesystem::path &folder);

/// At most `limit` bytes from the start of the file. A whole one must be within `Limit::FileSize`.
Result<std::string> readFile(const std::string &path, size_t limit = std::string::npos);

/// Writes one of Stepwell's own files, whole or not at all. A path that the user chose goes to
/// `OutputFiles`, with the inputs that it must not replace.
Status writeFile(const std::string &path, std::string_view content);

/// A new folder, removed with all that is in it when this goes.
class ScratchFolder {
public:
  static Result<ScratchFolder> within(const std::filesystem::path &parent);
  /// Within $TMPDIR.
  static Result<ScratchFolder> temporary();
  /// From now on, a signal that asks the process to end removes every scratch folder first. A
  /// closed pipe and a file that grows too large become errors of the write, and end nothing.
  static void removeAllOnSignals();

  ScratchFolder(ScratchFolder &&other) noexcept
      : folder(std::move(other.folder)), record(std::exchange(other.record, nullptr)) {}
  ScratchFolder &operator=(ScratchFolder &&) = delete;
  ~ScratchFolder();

  const std::filesystem::path &path() const { return folder; }

private:
  struct Record;
  explicit ScratchFolder(Record &record);
  std::filesystem::path folder;
  Record *record;
};

bool isInScratchFolder(const std::filesystem::path &file);

} // namespace stepwell
