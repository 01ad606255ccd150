// Looks for the model in a folder.
#include "core/import/ModelFolder.h"

#include "core/base/Text.h"
#include "core/import/Caffe2Files.h"

namespace fs = std::filesystem;

namespace stepwell {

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

static std::optional<fs::path> ownGraph(const fs::path &folder) {
  std::error_code ignored;
  for (const char *name : {"saved_model.pb", "saved_model.pbtxt"})
    if (fs::exists(folder / name, ignored))
      return folder / name;
  // TensorFlow reads no other spelling, and the recogniser will say so.
  for (const fs::path &entry : entriesOf(folder))
    if (lowered(entry.filename().string()) == "saved_model.pb")
      return entry;
  return predictNetIn(folder);
}

std::vector<fs::path> graphsIn(const fs::path &folder) {
  // Enough for NAME/export/1, and a bound on the time that opening a home folder takes.
  constexpr int deepest = 3;
  constexpr size_t widest = 200;
  std::vector<fs::path> level{folder}, graphs;
  for (int depth = 0; depth <= deepest && graphs.empty() && level.size() <= widest; ++depth) {
    std::vector<fs::path> below;
    for (const fs::path &one : level) {
      if (const std::optional<fs::path> graph = ownGraph(one))
        graphs.push_back(*graph);
      for (const fs::path &entry : entriesOf(one))
        if (std::error_code ignored; fs::is_directory(entry, ignored))
          below.push_back(entry);
    }
    level = std::move(below);
  }
  return graphs;
}

} // namespace stepwell
