// Reading files, and the folders of Stepwell's own installation.
#include "core/base/Files.h"

#include "core/base/OutputFiles.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <format>
#include <fstream>

namespace fs = std::filesystem;

namespace stepwell {

fs::path installRoot() {
  std::error_code ignored;
  return fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
}

std::vector<fs::path> entriesOf(const fs::path &folder) {
  std::vector<fs::path> entries;
  std::error_code fault;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, fault), end;
       !fault && entry != end; entry.increment(fault))
    if (!entry->path().filename().string().starts_with('.'))
      entries.push_back(folder / entry->path().filename());
  std::ranges::sort(entries);
  return entries;
}

static Result<std::string> readAtMost(const std::string &path, size_t limit, const Limits &limits) {
  if (limit == std::string::npos)
    STEPWELL_CHECK(limits.checkFileSize(path));
  std::error_code ignored;
  const bool sizeless = !fs::is_regular_file(path, ignored);
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 1 << 16> chunk{};
  while (file && content.size() < limit) {
    file.read(chunk.data(),
              static_cast<std::streamsize>(std::min(chunk.size(), limit - content.size())));
    content.append(chunk.data(), file.gcount());
    // A pipe or a device may never end.
    if (sizeless)
      STEPWELL_CHECK(limits.check(Limit::FileSize, static_cast<double>(content.size()),
                                  path + " has at least"));
  }
  if (!file.is_open() || file.bad())
    return Error{std::format("Cannot read {}: {}.", path, std::strerror(errno))};
  return content;
}

Result<std::string> readFile(const std::string &path, size_t limit) {
  return readAtMost(path, limit, Limits());
}

Result<std::string> readFile(const std::string &path, const Limits &limits) {
  return readAtMost(path, std::string::npos, limits);
}

Status writeFile(const std::string &path, std::string_view content) {
  OutputFiles outputs;
  STEPWELL_CHECK(outputs.addContent(path, content));
  return outputs.commit();
}

} // namespace stepwell
