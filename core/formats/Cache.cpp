// Each entry of the cache is a folder with `files`, with `source`, which names the user's file, and
// with `listing`, which describes both as they were made.
#include "core/formats/Cache.h"

#include "core/base/Files.h"
#include "core/base/Text.h"

#include <cstdlib>
#include <fcntl.h>
#include <format>
#include <set>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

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

/// Differs once a file has been added, removed or written to.
std::string listingOf(const fs::path &entry) {
  std::set<std::string> lines;
  std::error_code fault;
  for (fs::recursive_directory_iterator file(entry, fault), end; !fault && file != end;
       file.increment(fault)) {
    const fs::path name = file->path().lexically_relative(entry);
    if (struct stat facts{}; name != "listing" && lstat(file->path().c_str(), &facts) == 0)
      lines.insert(S_ISDIR(facts.st_mode)
                       ? name.string()
                       : std::format("{} {} {}.{}", name.string(), facts.st_size,
                                     facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec));
  }
  return join({lines.begin(), lines.end()}, "\n");
}

bool isIntact(const fs::path &entry) {
  const std::string now = listingOf(entry);
  const Result<std::string> made = readFile(entry / "listing", now.size() + 1);
  return made && !now.empty() && *made == now;
}

/// Another thread or process may have been quicker, and may be reading its entry already.
void install(const fs::path &made, const fs::path &entry) {
  const int lock = open(entry.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  if (std::error_code ignored; !isIntact(entry)) {
    fs::remove_all(entry, ignored);
    fs::rename(made, entry, ignored);
  }
  close(lock);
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
  if (isIntact(entry)) {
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
  STEPWELL_CHECK(writeFile(scratch->path() / "listing", listingOf(scratch->path())));
  install(scratch->path(), entry);
  if (!isIntact(entry))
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
  // A log that was recoded may come from an archive.
  for (int hop = 0; hop < 2 && root != "/" && origin.starts_with(root); ++hop)
    if (const Result<std::string> source =
            readFile(origin.substr(0, origin.find('/', root.size())) + "/source"))
      origin = *source;
  return origin;
}

} // namespace stepwell
