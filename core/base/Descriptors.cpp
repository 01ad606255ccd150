// Paths that stand for open files, such as /dev/stdout, and plain transfers on descriptors.
#include "core/base/Descriptors.h"

#include "core/base/Text.h"

#include <cerrno>
#include <cstring>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {

/// `place` has no link in its folder's path.
static std::optional<int> descriptorAt(const fs::path &place) {
  std::error_code ignored;
  if (int number = 0; readNumber(place.filename().string(), number) &&
                      place.parent_path() == fs::canonical("/proc/self/fd", ignored))
    return number;
  return std::nullopt;
}

Result<fs::path> followLinks(const fs::path &path) {
  constexpr int mostLinks = 40;
  std::error_code fault;
  fs::path place = fs::absolute(path, fault);
  for (int links = 0; links <= mostLinks; ++links) {
    const fs::path folder = fs::canonical(place.parent_path(), fault);
    if (fault)
      return Error{fault.message()};
    place = folder / place.filename();
    if (descriptorAt(place) || !fs::is_symlink(place, fault))
      return place;
    place = folder / fs::read_symlink(place, fault);
  }
  return Error{std::strerror(ELOOP)};
}

std::optional<int> descriptorNamedBy(const fs::path &path) {
  const Result<fs::path> place = followLinks(path);
  return place ? descriptorAt(*place) : std::nullopt;
}

bool isOpenAs(const fs::path &path, int descriptor) {
  struct stat named{}, opened{};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &opened) == 0 &&
         named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Whoever shares the descriptor has made it non-blocking.
      pollfd watched{descriptor, POLLOUT, 0};
      poll(&watched, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

} // namespace stepwell
