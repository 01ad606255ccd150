// Tells a file that Git LFS has not fetched yet.
#include "core/base/LfsPointer.h"

#include "core/base/FileHead.h"

#include <format>

namespace stepwell {

Status refusePointer(const std::filesystem::path &path) {
  if (!headOf(path, 64).starts_with("version https://git-lfs"))
    return Done{};
  return Error{std::format("{} is a Git LFS pointer, not the file itself. Run `git lfs pull` in "
                           "its repository to fetch it.",
                           path.string())};
}

} // namespace stepwell
