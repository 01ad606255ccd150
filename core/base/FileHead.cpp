// The start of a file, for telling what it is.
#include "core/base/FileHead.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"

namespace stepwell {

std::string headOf(const std::filesystem::path &path, size_t bytes) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored))
    return "";
  Result<std::string> head = readFile(path, bytes);
  return head ? recoded(std::move(*head)) : "";
}

} // namespace stepwell
