// A model that comes from the standard input, or from another open descriptor.
#include "app/cli/PipedModel.h"

#include "core/base/Descriptors.h"
#include "core/base/Text.h"

#include <array>
#include <cstring>
#include <format>
#include <fstream>
#include <unistd.h>

namespace stepwell {

/// Opening the descriptor's path anew would lose its position, and fails for a socket.
static Status copyFrom(int descriptor, const std::string &name, const std::string &path,
                       const Limits &limits) {
  std::ofstream file(path, std::ios::binary);
  std::array<char, 1 << 16> chunk{};
  double total = 0;
  while (const ssize_t count = ::read(descriptor, chunk.data(), chunk.size())) {
    if (count < 0)
      return Error{std::format("Cannot read {}: {}.", name, std::strerror(errno))};
    total += static_cast<double>(count);
    STEPWELL_CHECK(limits.check(Limit::FileSize, total, name + " has at least"));
    if (!file.write(chunk.data(), count).flush())
      return Error{std::format("Cannot copy {} into the temporary folder: {}. Set TMPDIR to a "
                               "folder with room for it.",
                               name, std::strerror(errno))};
  }
  return Done{};
}

Status PipedModel::read(Arguments &arguments) {
  for (std::string *file : {&arguments.model.path, &arguments.model.compareWith}) {
    std::string &path = *file;
    const std::optional<int> descriptor = path == "-" ? STDIN_FILENO : descriptorNamedBy(path);
    if (!descriptor)
      continue;
    STEPWELL_TRY(folder, ScratchFolder::temporary());
    const bool standard = *descriptor == STDIN_FILENO;
    const std::string name = standard ? "<stdin>" : path;
    path = folder.path() / (standard ? name : std::format("<fd {}>", *descriptor));
    copies.push_back({std::move(folder), path, name});
    arguments.pipedFrom.push_back(std::format("/dev/fd/{}", *descriptor));
    STEPWELL_CHECK(copyFrom(*descriptor, name, path, arguments.environment.limits));
  }
  return Done{};
}

Error PipedModel::inUsersTerms(Error error) const {
  for (const Copy &copy : copies)
    replaceAll(error.message, copy.path, copy.name);
  return error;
}

} // namespace stepwell
