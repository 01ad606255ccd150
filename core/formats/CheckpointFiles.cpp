// Finds the checkpoint that holds a MetaGraph's variables.
#include "core/formats/CheckpointFiles.h"

#include "core/base/FileHead.h"
#include "core/base/Files.h"
#include "core/base/Text.h"

namespace fs = std::filesystem;

namespace stepwell {
namespace {

/// The files PREFIX.index and PREFIX.data-00000-of-00001.
std::vector<fs::path> filesOf(const fs::path &prefix) {
  const std::string name = prefix.filename();
  std::vector<fs::path> files = entriesOf(prefix.parent_path());
  std::erase_if(files, [&](const fs::path &file) {
    const std::string suffix = file.extension();
    return file.stem() != name || (suffix != ".index" && !matches(".data-*-of-*", suffix));
  });
  return files;
}

/// Without its folder, which is that of the machine that trained the model.
std::string latestCheckpoint(const fs::path &state) {
  const std::vector<std::string> parts = split(headOf(state, 1 << 12), '"');
  return parts.size() > 2 && trimmed(parts[0]) == "model_checkpoint_path:"
             ? parts[1].substr(parts[1].find_last_of("/\\") + 1)
             : "";
}

} // namespace

Status addCheckpoint(proto::ModelFile &metaGraph) {
  fs::path prefix = fs::path(metaGraph.path()).replace_extension();
  std::vector<fs::path> files = filesOf(prefix);
  if (files.empty()) {
    const fs::path state = prefix.parent_path() / "checkpoint";
    const std::string latest = latestCheckpoint(state), stem = prefix.filename().string() + "-";
    if (uint64_t step = 0;
        !latest.starts_with(stem) || !readNumber(latest.substr(stem.size()), step))
      return Done{};
    files = filesOf(prefix.replace_filename(latest));
    if (files.empty())
      return Done{};
    files.push_back(state);
  }
  metaGraph.set_checkpoint(prefix);
  for (const fs::path &file : files)
    metaGraph.add_more_paths(file);
  return Done{};
}

} // namespace stepwell
