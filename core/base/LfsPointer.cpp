// Tells a file that Git LFS has not fetched yet.
#include "core/base/LfsPointer.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"

#include <format>

namespace stepwell {

Status refusePointer(const std::filesystem::path &path) {
  // A pipe would block.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return Done{};
  if (const Result<std::string> head = readFile(path, 64);
      !head || !recoded(*head).starts_with("version https://git-lfs"))
    return Done{};
  return Error{std::format("{} is a Git LFS pointer, not the file itself. Run `git lfs pull` in "
                           "its repository to fetch it.",
                           path.string())};
}

} // namespace stepwell
