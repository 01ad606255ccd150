// Each entry of the cache is a folder with `source`, a file that names the user's, and `files`.
#include "core/import/Cache.h"

#include "core/base/Files.h"

#include <cstdlib>
#include <format>
#include <sys/stat.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr std::chrono::days keptFor{14};

/// Empty if the user has no home.
fs::path cacheRoot() {
  if (const char *cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/')
    return fs::path(cache) / "stepwell/opened";
  if (const char *home = std::getenv("HOME"); home && *home == '/')
    return fs::path(home) / ".cache/stepwell/opened";
  return {};
}

/// Unlike its time of modification, a file's time of change cannot be set back.
std::string keyOf(const fs::path &source, std::string_view purpose) {
  struct stat facts{};
  stat(source.c_str(), &facts);
  return std::format("{:016x}", std::hash<std::string>{}(std::format(
                                    "{} {} {} {} {}.{}", source.string(), purpose, facts.st_ino,
                                    facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec)));
}

void removeStale(const fs::path &root) {
  std::error_code fault, ignored;
  for (fs::directory_iterator entry(root, fault), end; !fault && entry != end;
       entry.increment(fault))
    if (entry->last_write_time(ignored) < fs::file_time_type::clock::now() - keptFor)
      fs::remove_all(*entry, ignored);
}

} // namespace

Result<fs::path> cachedFolder(const fs::path &source, std::string_view purpose,
                              const std::function<Status(const fs::path &)> &fill) {
  std::error_code fault;
  const fs::path root = cacheRoot(), whole = fs::absolute(source, fault);
  const Error unwritable{std::format("To open {}, Stepwell needs its cache folder, and cannot "
                                     "write in '{}'. Set XDG_CACHE_HOME to a folder of yours.",
                                     source.string(), root.string())};
  if (root.empty())
    return unwritable;
  const fs::path entry = root / keyOf(whole, purpose);
  if (fs::exists(entry / "files", fault)) {
    fs::last_write_time(entry, fs::file_time_type::clock::now(), fault);
    return entry / "files";
  }
  fs::create_directories(root, fault);
  removeStale(root);
  const Result<ScratchFolder> scratch = ScratchFolder::within(root);
  if (!scratch || !fs::create_directory(scratch->path() / "files", fault))
    return unwritable;
  STEPWELL_CHECK(writeFile(scratch->path() / "source", whole.string()));
  STEPWELL_CHECK(fill(scratch->path() / "files"));
  // This fails if another process was quicker, whose entry serves as well.
  fs::rename(scratch->path(), entry, fault);
  if (!fs::exists(entry / "files", fault))
    return unwritable;
  return entry / "files";
}

Result<fs::path> cachedCopy(const fs::path &source, std::string_view purpose,
                            const std::function<Result<std::string>()> &content) {
  STEPWELL_TRY(folder, cachedFolder(source, purpose, [&](const fs::path &empty) -> Status {
                 STEPWELL_TRY(bytes, content());
                 return writeFile(empty / source.filename(), bytes);
               }));
  return folder / source.filename();
}

std::string originOf(const std::string &path) {
  const std::string root = cacheRoot().string() + '/';
  std::string origin = path;
  // A part of a split file may come from an archive.
  for (int hop = 0; hop < 2 && root != "/" && origin.starts_with(root); ++hop)
    if (const Result<std::string> source =
            readFile(origin.substr(0, origin.find('/', root.size())) + "/source"))
      origin = *source;
  return origin;
}

} // namespace stepwell
