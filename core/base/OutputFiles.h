// The one way in which Stepwell writes files.
#pragma once

#include "core/base/InputFiles.h"
#include "core/base/ScratchFolder.h"

#include <iosfwd>
#include <optional>

#include <functional>

namespace stepwell {

/// The files of one export. Each is first made in a scratch folder, and nothing changes at any
/// destination before `commit`. Dropping the object drops the files.
///
/// A regular file is replaced by a rename, and keeps its permissions. Through a symbolic link, that
/// is the file behind it. A pipe, a device or an open descriptor gets a copy of the bytes.
class OutputFiles {
public:
  using Fill = std::function<Status(const std::string &scratch)>;

  explicit OutputFiles(InputFiles inputs = {}) : inputs(std::move(inputs)) {}

  /// Refuses a path that cannot be written, or that leads to one of the inputs. `add` does so too;
  /// this is for refusing before long work.
  Status check(const std::string &path) const;

  /// Has `fill` make the file's content under the name `scratch`.
  Status add(const std::string &path, const Fill &fill);
  Status addContent(const std::string &path, std::string_view content);
  /// The content is that of `finished`, which is moved away.
  Status addFinished(const std::string &path, const std::filesystem::path &finished);

  /// As they were given, in order.
  std::vector<std::string> paths() const;
  /// Those of them at which `commit` would replace a file.
  std::vector<std::string> replaced() const;

  /// Flushes all the files to disk, and only then puts each in its place.
  Status commit();

private:
  struct Destination {
    /// With its links followed.
    std::filesystem::path place;
    std::optional<int> descriptor;
    /// It is written into, and not renamed over.
    bool stream = false;
  };
  struct File {
    std::string path;
    Destination destination;
    ScratchFolder folder;

    std::filesystem::path scratch() const { return folder.path() / "file"; }
  };

  Result<Destination> destinationOf(const std::string &path) const;

  InputFiles inputs;
  std::vector<File> files;
};

/// False, with errno set, unless the whole file was written and flushed.
bool copyInto(std::ostream &out, const std::filesystem::path &source);

} // namespace stepwell
