// Finds the model in a file, a folder or an archive.
#include "core/formats/Recognize.h"

#include "core/base/Codes.h"
#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/LfsPointer.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"
#include "core/formats/Archive.h"
#include "core/formats/Cache.h"
#include "core/formats/Detection.h"
#include "core/formats/Formats.h"
#include "core/formats/JaxExport.h"
#include "core/formats/Unsupported.h"

#include <cstring>
#include <format>
#include <ranges>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

std::string supportedFormats() {
  std::vector<std::string> titles;
  for (const Format &format : formats())
    titles.emplace_back(format.title);
  titles.back().insert(0, "or ");
  return "Stepwell opens " + join(titles, ", ") + ".";
}

Result<proto::ModelFile> recognizeFile(const fs::path &path) {
  if (isWorkspaceFile(path))
    return Error{std::format("{} is a workspace, and no model. Open it alone.", path.string())};
  STEPWELL_CHECK(refuseUnsupported(path));
  STEPWELL_TRY(head, readText(path, sniffedBytes));
  if (trimmed(head).empty())
    return Error{std::format("{} is empty. Copy or export the model again.", path.string())};

  proto::ModelFile file;
  file.set_path(path);
  file.set_text(isText(head));
  const auto format = std::ranges::find_if(formats(), [&](const Format &row) {
    return (file.text() ? row.isText : row.isBinary)(head);
  });
  if (format == formats().end()) {
    return Error{
        std::format("{} is not a model, or is truncated. {}", path.string(), supportedFormats())};
  }
  file.set_format(format->id);
  if (format->complete)
    STEPWELL_CHECK(format->complete(file));
  return file;
}

std::optional<fs::path> ownGraph(const fs::path &folder) {
  for (const Format &format : formats() | std::views::reverse)
    if (std::optional<fs::path> graph =
            format.findInFolder ? format.findInFolder(folder) : std::nullopt)
      return graph;
  return std::nullopt;
}

/// The file that makes the folder itself a model, or else those of the nearest folders below.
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

/// A folder that is no model itself. In an archive, a lone model among other files will do.
Result<proto::ModelFile> recognizeLooseFiles(const fs::path &folder, bool unpacked) {
  constexpr size_t mostTried = 200;
  std::vector<fs::path> entries = entriesOf(folder);
  entries.resize(std::min(entries.size(), mostTried));
  std::vector<std::string> models;
  std::string advice;
  for (const fs::path &entry : entries) {
    if (std::error_code ignored; !fs::is_regular_file(entry, ignored))
      continue;
    if (const Status own = refuseUnsupported(entry); !own) {
      if (own.error().code != MessageCode::UnknownFormat)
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
                         listed(models), advice);
  return Error{std::format("{} has no saved_model.pb or predict_net.pb. {}", folder.string(),
                           advice.empty() ? supportedFormats() : std::string(trimmed(advice)))};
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

Result<proto::ModelFile> recognizeUnwrapped(const std::string &path, const Limits &limits) {
  STEPWELL_TRY(inner, unwrapped(path, limits));
  Result<proto::ModelFile> file = recognizeIn(inner, inner != path);
  if (file || inner == path)
    return file;
  Error error = file.error();
  replaceAll(error.message, inner.string(), path);
  return error;
}

} // namespace

Result<fs::path> unwrapped(const std::string &path, const Limits &limits) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored))
    return fs::path(path);
  STEPWELL_TRY(head, readFile(path, 512));
  if (isJaxExport(path))
    return cachedCopy(path, "jax", [&]() -> Result<std::string> {
      STEPWELL_TRY(bytes, readFile(path, limits));
      return moduleInJaxExport(bytes, path);
    });
  if (!isArchive(head))
    return fs::path(path);
  STEPWELL_CHECK(refuseUnsupported(path));
  return unpack(path, limits);
}

Result<proto::ModelFile> recognize(const std::string &path, const Limits &limits) {
  std::error_code fault;
  fs::file_status status = fs::status(path, fault);
  if (fault) {
    STEPWELL_CHECK(refuseUnsupported(path));
    return Error{std::format("Cannot open {}: {}.", path, fault.message())};
  }
  if (!fs::is_regular_file(status) && !fs::is_directory(status))
    return Error{std::format("{} is a pipe or a device. Save the model to a file first.", path)};
  if (access(path.c_str(), fs::is_directory(status) ? R_OK | X_OK : R_OK) != 0)
    return Error{std::format("Cannot read {}: {}.", path, std::strerror(errno))};
  if (validUtf8(path) != path)
    return Error{std::format("The name {} is not in UTF-8. Rename it.", validUtf8(path))};
  STEPWELL_TRY(file, recognizeUnwrapped(path, limits));
  for (const std::string &more : file.more_paths())
    STEPWELL_CHECK(refusePointer(more));
  return std::move(file);
}

} // namespace stepwell
