// Finds the files of a SavedModel.
#include "core/formats/SavedModelFiles.h"

#include "core/base/Files.h"
#include "core/base/LfsPointer.h"
#include "core/base/Text.h"

#include <format>
#include <set>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr const char *binaryName = "saved_model.pb", *textName = "saved_model.pbtxt";

void addTree(InputFiles &files, const fs::path &folder, InputRole role) {
  std::set<fs::path> sorted;
  std::error_code fault;
  for (fs::recursive_directory_iterator entry(folder, fault), end; !fault && entry != end;
       entry.increment(fault))
    sorted.insert(*entry);
  for (const fs::path &path : sorted)
    addIfFile(files, path, role);
}

} // namespace

std::optional<fs::path> savedModelIn(const fs::path &folder) {
  std::error_code ignored;
  for (const char *name : {binaryName, textName})
    if (fs::exists(folder / name, ignored))
      return folder / name;
  // TensorFlow reads no other spelling, and completeSavedModel will say so.
  for (const fs::path &entry : entriesOf(folder))
    if (lowered(entry.filename().string()) == binaryName)
      return entry;
  return std::nullopt;
}

Status completeSavedModel(proto::ModelFile &model) {
  const fs::path graph = model.path();
  if (const char *expected = model.text() ? textName : binaryName; graph.filename() != expected)
    return Error{std::format("{} is the graph of a SavedModel. Name it {}, in a folder with the "
                             "model's variables/.",
                             graph.string(), expected)};
  model.set_path(graph.has_parent_path() ? graph.parent_path() : ".");
  for (const fs::path &weights : entriesOf(fs::path(model.path()) / "variables"))
    STEPWELL_CHECK(refusePointer(weights));
  return Done{};
}

std::string savedModelGraph(const proto::ModelFile &model) {
  return fs::path(model.path()) / (model.text() ? textName : binaryName);
}

void addSavedModelFiles(const proto::ModelFile &model, InputFiles &files) {
  using enum InputRole;
  const fs::path folder = model.path();
  for (const char *graph : {binaryName, textName})
    addIfFile(files, folder / graph, Model);
  for (const fs::path &shard : entriesOf(folder / "variables"))
    addIfFile(files, shard, Model);
  if (files.empty())
    return;
  addTree(files, folder / "assets", Attachment);
  for (const char *inner : {"assets.extra", "debug"})
    addTree(files, folder / inner, Sidecar);
  for (const char *name : {"fingerprint.pb", "keras_metadata.pb"})
    addIfFile(files, folder / name, Sidecar);
}

} // namespace stepwell
