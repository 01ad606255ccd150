// Files that appear whole or not at all, and the folders of Stepwell's own installation.
#include "core/base/Files.h"

#include "core/base/Limits.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <format>
#include <fstream>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

Error cannotWrite(const fs::path &path, std::string_view reason) {
  return {std::format("Cannot write {}: {}.", path.string(), reason)};
}

/// A private file stays private. A program that replaces a plain file can still be run.
void keepPermissions(const fs::path &replaced, const fs::path &replacement) {
  std::error_code ignored;
  if (const fs::file_status old = fs::status(replaced, ignored); fs::is_regular_file(old))
    fs::permissions(replacement,
                    (old.permissions() & fs::perms::all) |
                        (fs::status(replacement, ignored).permissions() & fs::perms::owner_exec),
                    ignored);
}

} // namespace

fs::path installRoot() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

Result<std::string> readFile(const std::string &path, size_t limit) {
  std::error_code sizeless;
  if (const auto size = fs::file_size(path, sizeless); !sizeless && limit == std::string::npos)
    STEPWELL_CHECK(checkLimit(Limit::FileSize, static_cast<double>(size), path + " has"));
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 1 << 16> chunk{};
  while (file && content.size() < limit) {
    file.read(chunk.data(),
              static_cast<std::streamsize>(std::min(chunk.size(), limit - content.size())));
    content.append(chunk.data(), file.gcount());
    // A pipe or a device may never end.
    if (sizeless)
      STEPWELL_CHECK(
          checkLimit(Limit::FileSize, static_cast<double>(content.size()), path + " has at least"));
  }
  if (!file.is_open() || file.bad())
    return Error{std::format("Cannot read {}: {}.", path, std::strerror(errno))};
  return content;
}

Result<ScratchFolder> ScratchFolder::within(const fs::path &parent) {
  std::string pattern = parent / ".stepwell-XXXXXX";
  if (!mkdtemp(pattern.data()))
    return Error{std::format("Cannot write in {}: {}.", parent.string(), std::strerror(errno))};
  return ScratchFolder(pattern);
}

Result<ScratchFolder> ScratchFolder::temporary() {
  std::error_code fault;
  const fs::path parent = fs::temp_directory_path(fault);
  if (fault)
    return Error{std::format(
        "The temporary folder cannot be used: {}. Set TMPDIR to a folder that you can write.",
        fault.message())};
  return within(parent);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!folder.empty())
    fs::remove_all(folder, ignored);
}

Status moveIntoPlace(const std::vector<FinishedFile> &files) {
  // A full disk may show only on flushing, so all are flushed before the first is replaced.
  for (const auto &[scratch, destination] : files) {
    if (std::error_code ignored; fs::is_directory(destination, ignored))
      return cannotWrite(destination, "it is a folder");
    const int file = open(scratch.c_str(), O_RDONLY | O_CLOEXEC);
    const int fault = file >= 0 && fsync(file) == 0 ? 0 : errno;
    if (file >= 0)
      close(file);
    if (fault != 0)
      return cannotWrite(destination, std::strerror(fault));
  }
  for (const auto &[scratch, destination] : files) {
    keepPermissions(destination, scratch);
    if (rename(scratch.c_str(), destination.c_str()) != 0)
      return cannotWrite(destination, std::strerror(errno));
  }
  return Done{};
}

bool copyInto(std::ostream &out, const fs::path &source) {
  // Inserting the source's rdbuf() would pass over a write that fails midway.
  std::ifstream file(source, std::ios::binary);
  for (std::array<char, 1 << 16> chunk{}; file && out;) {
    file.read(chunk.data(), chunk.size());
    out.write(chunk.data(), file.gcount());
  }
  return file.eof() && out.flush();
}

Status writeAtomically(const std::string &path,
                       const std::function<Status(const std::string &)> &write) {
  std::error_code fault;
  if (fs::is_directory(path, fault))
    return cannotWrite(path, "it is a folder");
  bool replaceable = !fs::exists(path, fault) || fs::is_regular_file(path, fault);
  // Through a link, it is the file behind it that is replaced.
  fs::path destination = fs::weakly_canonical(fs::absolute(path, fault), fault);
  STEPWELL_TRY(folder, replaceable ? ScratchFolder::within(destination.parent_path())
                                   : ScratchFolder::temporary());
  fs::path scratch = folder.path() / "file";
  if (Status written = write(scratch); !written) {
    if (written.error().kind != Error::Kind::BadInput)
      return written;
    return cannotWrite(path, written.error().message);
  }
  if (replaceable)
    return moveIntoPlace({{scratch, destination}});
  std::ofstream device(path, std::ios::binary);
  if (!copyInto(device, scratch))
    return cannotWrite(path, std::strerror(errno));
  return Done{};
}

Status writeFile(const std::string &path, std::string_view content) {
  return writeAtomically(path, [&](const std::string &scratch) -> Status {
    std::ofstream file(scratch, std::ios::binary);
    if (!(file << content << std::flush))
      return Error{std::strerror(errno)};
    return Done{};
  });
}

} // namespace stepwell
