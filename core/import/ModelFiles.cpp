// Lists the files that a model or a dump consists of.
#include "core/import/ModelFiles.h"

#include "core/import/Cache.h"
#include "core/import/ModelFolder.h"
#include "core/import/OnnxFiles.h"
#include "core/import/Recognize.h"
#include "core/import/dump/Dump.h"

#include <set>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

using enum InputRole;

void addIfFile(InputFiles &files, const fs::path &path, InputRole role) {
  if (std::error_code ignored; fs::is_regular_file(path, ignored))
    files.push_back({path, role});
}

void addTree(InputFiles &files, const fs::path &folder, InputRole role) {
  std::set<fs::path> sorted;
  std::error_code fault;
  for (fs::recursive_directory_iterator entry(folder, fault), end; !fault && entry != end;
       entry.increment(fault))
    sorted.insert(*entry);
  for (const fs::path &path : sorted)
    addIfFile(files, path, role);
}

InputFiles savedModelFiles(const fs::path &folder) {
  InputFiles files;
  for (const char *graph : {"saved_model.pb", "saved_model.pbtxt"})
    addIfFile(files, folder / graph, Model);
  for (const fs::path &shard : entriesOf(folder / "variables"))
    addIfFile(files, shard, Model);
  if (files.empty())
    return files;
  addTree(files, folder / "assets", Attachment);
  for (const char *inner : {"assets.extra", "debug"})
    addTree(files, folder / inner, Sidecar);
  for (const char *name : {"fingerprint.pb", "keras_metadata.pb"})
    addIfFile(files, folder / name, Sidecar);
  return files;
}

InputFiles dumpFiles(const std::string &folder) {
  InputFiles files;
  if (const Result<Dump> dump = indexDump(folder))
    for (const DumpModule &module : dump->modules)
      for (const DumpStep &step : module.steps)
        for (const DumpPiece &piece : step.pieces) {
          files.push_back({piece.path, Model});
          if (std::string origin = originOf(piece.path); origin != piece.path)
            files.push_back({std::move(origin), Sidecar});
        }
  return files;
}

InputFiles filesOfOne(const std::string &path) {
  std::error_code ignored;
  const bool isFolder = fs::is_directory(path, ignored);
  if (isFolder && isDump(path))
    return dumpFiles(path);
  InputFiles files;
  const Result<proto::ModelFile> file = recognize(path);
  if (!file) {
    if (isFolder)
      return savedModelFiles(path);
    addIfFile(files, path, Model);
    return files;
  }

  const bool unpacked = !isFolder && originOf(file->path()) != file->path();
  if (file->format() == proto::CAFFE2 && !file->more_paths().empty()) {
    files.push_back({file->path(), Model});
    for (const std::string &more : file->more_paths())
      files.push_back({more, Model});
    if (unpacked)
      files.push_back({path, Sidecar});
    return files;
  }
  if (unpacked)
    return {{path, Model}};
  if (file->format() == proto::SAVED_MODEL)
    return savedModelFiles(file->path());
  files.push_back({file->path(), Model});
  for (const std::string &more : file->more_paths())
    files.push_back({more, Attachment});
  if (file->format() == proto::ONNX)
    for (const fs::path &weights : externalDataOf(file->path()))
      addIfFile(files, weights, Attachment);
  return files;
}

} // namespace

InputFiles modelFiles(const std::string &path) {
  InputFiles files;
  for (const std::string &one : pathsOf(path))
    std::ranges::move(filesOfOne(one), std::back_inserter(files));
  std::ranges::stable_sort(files, {}, &InputFile::role);
  return files;
}

} // namespace stepwell
