// Finds the model in a file, a folder or an archive.
#include "core/import/Recognize.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/LfsPointer.h"
#include "core/base/MlirWords.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"
#include "core/import/Archive.h"
#include "core/import/Bytecode.h"
#include "core/import/Caffe2Files.h"
#include "core/import/CheckpointFiles.h"
#include "core/import/Foreign.h"
#include "core/import/ModelFolder.h"
#include "core/import/Signs.h"

#include <cstring>
#include <format>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr std::string_view opens =
    "Stepwell opens a SavedModel, a GraphDef, a MetaGraph, a TFLite "
    "file, an ONNX file, a Caffe2 net, XLA's HLO, or MLIR text or bytecode.";

proto::ModelFile modelFile(const fs::path &path, proto::Format format, bool text) {
  proto::ModelFile file;
  file.set_path(path);
  file.set_format(format);
  file.set_text(text);
  return file;
}

Result<proto::ModelFile> recognizeFile(const fs::path &path) {
  if (isWorkspaceFile(path))
    return Error{std::format("{0} is a workspace, which only the window opens: stepwell {0}. "
                             "There, Export > Reproducer writes its pipeline as a preset file.",
                             path.string())};
  STEPWELL_CHECK(refuseForeign(path));
  STEPWELL_TRY(head, readText(path, sniffedBytes));
  if (isMlirBytecode(head))
    STEPWELL_CHECK(refuseTruncatedBytecode(path));
  if (trimmed(head).empty())
    return Error{std::format("{} is empty. Copy or export the model again.", path.string())};
  bool text = isText(head);
  proto::Format format = text ? textFormat(head) : binaryFormat(head);
  if (format == proto::FORMAT_UNKNOWN) {
    STEPWELL_CHECK(refuseWrapper(path, head));
    return Error{std::format("{} is not a model, or is truncated. {}", path.string(), opens)};
  }
  if (format == proto::CAFFE2)
    return caffe2Files(path);
  if (format != proto::SAVED_MODEL)
    return modelFile(path, format, text);
  std::string_view expected = text ? "saved_model.pbtxt" : "saved_model.pb";
  if (path.filename() != expected)
    return Error{std::format("{} is the graph of a SavedModel. Name it {}, in a folder with the "
                             "model's variables/.",
                             path.string(), expected)};
  return modelFile(path.has_parent_path() ? path.parent_path() : ".", format, text);
}

/// A folder with no SavedModel or Caffe2 net. In an archive, a lone model among other files will
/// do.
Result<proto::ModelFile> recognizeLooseFiles(const fs::path &folder, bool unpacked) {
  constexpr size_t mostTried = 200;
  std::vector<fs::path> entries = entriesOf(folder);
  entries.resize(std::min(entries.size(), mostTried));
  std::vector<std::string> models;
  std::string advice(opens);
  for (const fs::path &entry : entries) {
    if (std::error_code ignored; !fs::is_regular_file(entry, ignored))
      continue;
    if (const Status own = refuseForeign(entry); !own) {
      if (!own.error().message.ends_with("not a model."))
        advice = own.error().message;
    } else if (const Result<proto::ModelFile> file = recognizeFile(entry);
               file && file->path() == entry) {
      models.push_back(entry.filename());
    }
  }
  if (unpacked && models.size() == 1)
    return recognizeFile(folder / models.front());
  if (!models.empty())
    advice = std::format("{} one of its files: {}. {}", unpacked ? "Unpack it, and open" : "Open",
                         listed(models), advice == opens ? "" : advice);
  return Error{std::format("{} has no saved_model.pb or predict_net.pb. {}", folder.string(),
                           trimmed(advice))};
}

Result<proto::ModelFile> recognizeIn(const fs::path &path, bool unpacked) {
  if (std::error_code ignored; !fs::is_directory(path, ignored))
    return recognizeFile(path);
  const std::vector<fs::path> graphs = graphsIn(path);
  if (graphs.size() <= 1)
    return graphs.empty() ? recognizeLooseFiles(path, unpacked) : recognizeFile(graphs.front());
  std::vector<std::string> folders;
  for (const fs::path &graph : graphs)
    folders.push_back(graph.parent_path().lexically_relative(path));
  return Error{std::format("{} holds {} models: {}. {} one of those folders.", path.string(),
                           folders.size(), listed(folders),
                           unpacked ? "Unpack it, and open" : "Open")};
}

Result<proto::ModelFile> recognizeUnwrapped(const std::string &path) {
  STEPWELL_TRY(inner, unwrapped(path));
  Result<proto::ModelFile> file = recognizeIn(inner, inner != path);
  if (file || inner == path)
    return file;
  Error error = file.error();
  replaceAll(error.message, inner.string(), path);
  return error;
}

} // namespace

Result<fs::path> unwrapped(const std::string &path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    return fs::path(path);
  STEPWELL_TRY(head, readFile(path, 512));
  if (!isArchive(head))
    return fs::path(path);
  STEPWELL_CHECK(refuseForeign(path));
  return unpack(path);
}

Result<proto::ModelFile> recognize(const std::string &path) {
  std::error_code fault;
  fs::file_status status = fs::status(path, fault);
  if (fault) {
    STEPWELL_CHECK(refuseForeign(path));
    return Error{std::format("Cannot open {}: {}.", path, fault.message())};
  }
  if (!fs::is_regular_file(status) && !fs::is_directory(status))
    return Error{std::format("{} is a pipe or a device. Save the model to a file first.", path)};
  if (access(path.c_str(), fs::is_directory(status) ? R_OK | X_OK : R_OK) != 0)
    return Error{std::format("Cannot read {}: {}.", path, std::strerror(errno))};
  if (validUtf8(path) != path)
    return Error{std::format("The name {} is not in UTF-8. Rename it.", validUtf8(path))};
  STEPWELL_TRY(file, recognizeUnwrapped(path));
  if (file.format() == proto::META_GRAPH)
    addCheckpoint(file);
  for (const std::string &more : file.more_paths())
    STEPWELL_CHECK(refusePointer(more));
  if (file.format() == proto::SAVED_MODEL)
    for (const fs::path &weights : entriesOf(fs::path(file.path()) / "variables"))
      STEPWELL_CHECK(refusePointer(weights));
  return std::move(file);
}

} // namespace stepwell
