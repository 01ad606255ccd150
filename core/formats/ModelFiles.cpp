// Lists the files that a model or a dump consists of.
#include "core/formats/ModelFiles.h"

#include "core/formats/Cache.h"
#include "core/formats/Formats.h"
#include "core/formats/Recognize.h"
#include "core/formats/dump/Dump.h"

namespace fs = std::filesystem;

namespace stepwell {
namespace {

using enum InputRole;

InputFiles dumpFiles(const std::string &folder, const Limits &limits) {
  InputFiles files;
  if (const Result<Dump> dump = indexDump(folder, limits))
    for (const DumpModule &module : dump->modules)
      for (const DumpStep &step : module.steps)
        for (const DumpPiece &piece : step.pieces) {
          files.push_back({piece.path, Model});
          if (std::string origin = originOf(piece.path); origin != piece.path)
            files.push_back({std::move(origin), Sidecar});
        }
  return files;
}

InputFiles filesOfOne(const std::string &path, const Limits &limits) {
  std::error_code ignored;
  const bool isFolder = fs::is_directory(path, ignored);
  if (isFolder && isDump(path, limits))
    return dumpFiles(path, limits);
  InputFiles files;
  Result<proto::ModelFile> file = recognize(path, limits);
  if (!file) {
    // A damaged model's files must not be replaced either.
    file = proto::ModelFile();
    file->set_path(path);
    file->set_format(isFolder ? proto::SAVED_MODEL : proto::FORMAT_UNKNOWN);
  }
  const Format &format = formatOf(file->format());
  // An archive stands for what it holds, unless that is several files of equal rank.
  const bool unpacked = !isFolder && originOf(file->path()) != file->path();
  if (unpacked && (format.morePathsRole != Model || file->more_paths().empty()))
    return {{path, Model}};
  addIfFile(files, file->path(), Model);
  for (const std::string &more : file->more_paths())
    files.push_back({more, format.morePathsRole});
  if (format.addFiles)
    format.addFiles(*file, files);
  if (unpacked)
    files.push_back({path, Sidecar});
  return files;
}

} // namespace

InputFiles modelFiles(const ModelSource &source, const Limits &limits) {
  InputFiles files;
  for (const std::string &one : source.paths())
    std::ranges::move(filesOfOne(one, limits), std::back_inserter(files));
  std::ranges::stable_sort(files, {}, &InputFile::role);
  return files;
}

} // namespace stepwell
