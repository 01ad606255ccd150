// Tells the kinds of dump apart, and indexes them.
#include "core/formats/dump/Dump.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/formats/Recognize.h"
#include "core/formats/dump/Folders.h"
#include "core/formats/dump/LogSteps.h"

#include <format>
#include <fstream>
#include <sstream>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

Result<Dump> indexComparison(const std::vector<std::string> &paths, const Limits &limits) {
  DumpModule module;
  for (const std::string &path : paths) {
    STEPWELL_TRY(file, recognize(path, limits));
    STEPWELL_CHECK(limits.checkFileSize(file.path()));
    const bool hlo = file.format() == proto::HLO;
    if (!file.text() || (!hlo && file.format() != proto::MLIR))
      return Error{std::format("Give one model, or two files of MLIR or HLO text to compare. {0} "
                               "is no such file; this writes its text: stepwell run {0} "
                               "--pipeline= -o FILE",
                               path)};
    if (!module.steps.empty() && hlo != module.hlo)
      return Error{std::format("Of {} and {}, one is HLO and the other MLIR. Compare two files in "
                               "the same language.",
                               paths[0], paths[1])};
    module.hlo = hlo;
    const bool sameName = fs::path(paths[0]).filename() == fs::path(paths[1]).filename();
    module.steps.push_back({.name = sameName ? path : fs::path(path).filename().string(),
                            .stage = "Comparison",
                            .account = module.steps.empty()
                                           ? "The first of the two files."
                                           : "The second file, and how it differs from the first.",
                            .pieces = {{.path = file.path()}}});
  }
  return Dump{"Two files to compare", {std::move(module)}};
}

Result<Dump> indexLog(const std::string &path) {
  STEPWELL_TRY(sections, scanLogFile(path));
  Dump dump{"Log of MLIR passes", modulesOf(std::move(sections), "")};
  if (dump.modules.empty())
    return Error{std::format("{} has headers of IR dumps, but no whole MLIR op follows any. If "
                             "each line starts with a time stamp, remove those first.",
                             path)};
  return dump;
}

Result<Dump> indexAny(const ModelSource &source, const Limits &limits) {
  if (source.isComparison())
    return indexComparison(source.paths(), limits);
  STEPWELL_TRY(inner, unwrapped(source.path, limits));
  std::error_code ignored;
  return fs::is_directory(inner, ignored) ? indexFolder(inner) : indexLog(inner);
}

} // namespace

bool isDump(const ModelSource &source, const Limits &limits) {
  std::error_code ignored;
  if (source.isComparison())
    return true;
  const Result<fs::path> inner = unwrapped(source.path, limits);
  if (inner && fs::is_directory(*inner, ignored))
    return isDumpFolder(*inner);
  if (!inner || !fs::is_regular_file(*inner, ignored))
    return false;
  if (const Result<std::string> head = readFile(*inner, 1 << 12); head && needsRecoding(*head)) {
    const Result<std::string> start = readFile(*inner, size_t{32} << 20);
    std::istringstream text(start ? recoded(*start) : "");
    return isLog(text);
  }
  std::ifstream file(*inner, std::ios::binary);
  return isLog(file);
}

Result<Dump> indexDump(const ModelSource &source, const Limits &limits) {
  STEPWELL_TRY(dump, indexAny(source, limits));
  // Names and messages go into protobuf's strings.
  auto mend = [](std::string &text) { text = validUtf8(std::move(text)); };
  for (DumpModule &module : dump.modules) {
    mend(module.name);
    std::ranges::for_each(module.warnings, mend);
    for (DumpStep &step : module.steps) {
      for (std::string *text : {&step.name, &step.stage, &step.account})
        mend(*text);
      for (proto::Diagnostic &message : step.messages)
        mend(*message.mutable_message());
    }
  }
  return std::move(dump);
}

uint64_t bytesOf(const DumpModule &module) {
  uint64_t bytes = 0;
  for (const DumpStep &step : module.steps)
    for (const DumpPiece &piece : step.pieces) {
      std::error_code fault;
      const uint64_t size = piece.size > 0 ? piece.size : fs::file_size(piece.path, fault);
      bytes += fault ? 0 : size;
    }
  return bytes;
}

Result<const DumpModule *> chooseModule(const Dump &dump, const std::string &name) {
  if (name.empty())
    return &*std::ranges::max_element(dump.modules, {}, [](const DumpModule &module) {
      return std::pair(module.steps.size(), bytesOf(module));
    });
  std::vector<std::string> names;
  std::vector<const DumpModule *> fitting;
  for (const DumpModule &module : dump.modules) {
    if (module.name == name)
      return &module;
    names.push_back(module.name);
    if (module.name.find(name) != std::string::npos)
      fitting.push_back(&module);
  }
  if (fitting.size() == 1)
    return fitting[0];
  if (dump.modules.size() == 1)
    return Error{
        "The dump holds one module only, so it has no signatures. Leave the signature out."};
  return Error{std::format("The dump has {} '{}'. Its modules, nearest first: {}.",
                           fitting.empty() ? "no module" : "several modules like", name,
                           listed(nearestFirst(name, names)))};
}

} // namespace stepwell
