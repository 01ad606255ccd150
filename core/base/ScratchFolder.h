// Folders for files that last only while Stepwell needs them.
#pragma once

#include "core/base/Result.h"

#include <filesystem>

namespace stepwell {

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
