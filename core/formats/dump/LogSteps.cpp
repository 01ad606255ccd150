// Turns the dumps of MLIR's pass manager, in their order, into the steps of modules.
//
// A dump after a pass is that pass's result. A dump before a pass is the result of the last pass
// that has none yet. The pass manager takes one function through all of its passes before the next,
// so the dumps of functions are regrouped by pass, which keeps each function's own order.
#include "core/formats/dump/LogSteps.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/formats/Cache.h"
#include "core/formats/dump/Splice.h"

#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <set>

namespace stepwell {
namespace {

void addMessages(const std::vector<std::string> &lines, DumpStep &step) {
  for (const std::string &line : lines) {
    proto::Diagnostic &message = step.messages.emplace_back();
    message.set_message(line);
    if (line.find("warning: ") != std::string::npos)
      message.set_severity(proto::Diagnostic::WARNING);
    else if (line.find("remark: ") != std::string::npos)
      message.set_severity(proto::Diagnostic::REMARK);
  }
}

std::string whereIs(const FiledSection &filed) {
  const std::string name = std::filesystem::path(filed.path).filename();
  return filed.section.line > 1 ? std::format("line {} of {}", filed.section.line, name) : name;
}

/// Collects one module's steps.
class Builder {
public:
  /// Whether the section is another module's.
  bool endsBefore(const LogSection &section) const {
    return !module.steps.empty() && isWhole(section) &&
           (failure ||
            (!section.symbol.empty() && !module.name.empty() && section.symbol != module.name));
  }

  void add(const FiledSection &filed) {
    const LogSection &section = filed.section;
    const LogHeader &header = section.header;
    if (header.failed)
      fail(filed);
    if (!section.complete) {
      if (!header.failed)
        module.warnings.push_back(std::format("The dump of {} at {} is cut short, and is left out.",
                                              header.pass, whereIs(filed)));
      return;
    }
    const bool whole = isWhole(section);
    const DumpPiece piece{filed.path, section.offset, section.size, section.hash,
                          whole ? "" : placeOf(section.op, section.symbol)};
    if (!header.failed)
      record(filed, piece);
    else if (module.steps.empty())
      module.steps.push_back({.name = "after " + header.pass + " failed",
                              .account = "The log has no IR from before the failure. This is what "
                                         "the pass left behind.",
                              .pieces = {piece}});
    if (whole) {
      module.name = section.symbol.empty() ? module.name : section.symbol;
      innerModules = {section.innerModules.begin(), section.innerModules.end()};
    }
  }

  /// Its steps may be empty.
  DumpModule finish(const std::vector<std::string> &lastMessages) && {
    if (failure && !module.steps.empty()) {
      addMessages(lastMessages, *failure);
      std::ranges::stable_sort(failure->messages, {}, &proto::Diagnostic::severity);
      if (failure->messages.empty() || failure->messages[0].severity() != proto::Diagnostic::ERROR)
        failure->messages.emplace(failure->messages.begin())
            ->set_message("The pass failed, and the dump does not say why.");
      module.steps.push_back(std::move(*failure));
    } else {
      if (const std::vector<std::string> left = takePending(""); !left.empty())
        module.warnings.push_back(std::format(
            "The dump ends before {}, which came last, changed nothing or crashed.", listed(left)));
      if (!lastMessages.empty())
        module.warnings.push_back("After its last dump, the log says: " + lastMessages.front());
    }
    return std::move(module);
  }

private:
  bool isWhole(const LogSection &section) const {
    return section.size == 0 || (section.op == "builtin.module" &&
                                 (section.symbol.empty() || section.symbol == module.name ||
                                  !innerModules.contains(section.symbol)));
  }

  /// It comes last, since other functions may still get through their passes.
  void fail(const FiledSection &filed) {
    if (!failure)
      failure = {.name = filed.section.header.pass,
                 .account = std::format("The pass failed when the dump was made. What it left "
                                        "behind is at {}.",
                                        whereIs(filed)),
                 .failed = true};
    addMessages(filed.section.messages, *failure);
  }

  /// The passes without a result so far, of which a dump of `place` shows the work.
  std::vector<std::string> takePending(const std::string &place) {
    std::vector<std::string> passes;
    for (auto entry = place.empty() ? pending.begin() : pending.find(place);
         entry != pending.end() && (place.empty() || entry->first == place);
         entry = pending.erase(entry))
      addOnce(passes, entry->second);
    return passes;
  }

  void record(const FiledSection &filed, const DumpPiece &piece) {
    const LogHeader &header = filed.section.header;
    std::vector<std::string> passes = takePending(piece.place);
    std::string caveat;
    if (!piece.place.empty() && header.before) {
      if (const auto outer = pending.extract(""))
        seenInParts = outer.mapped();
      if (passes.empty() && !seenInParts.empty() && !hashes.contains(piece.place)) {
        passes = {seenInParts};
        caveat = " What the pass did to the rest shows only at the next dump of the whole module.";
      }
    }
    if (!header.before)
      addOnce(passes, header.pass);
    if (header.before && piece.size > 0)
      pending[piece.place] = header.pass;

    const auto last = hashes.find(piece.place);
    if (passes.empty() && piece.size > 0 && last != hashes.end() && last->second == piece.hash)
      return;
    if (piece.place.empty()) {
      hashes.clear();
      seenInParts.clear();
    }
    hashes.erase("");
    hashes[piece.place] = piece.hash;

    DumpStep &step = stepFor(passes.empty() ? "before " + header.pass : join(passes, " + "),
                             filed.section.op, piece.place);
    step.pieces.push_back(piece);
    addMessages(filed.section.messages, step);
    if (step.pieces.size() == 1)
      firstSources[&step - module.steps.data()] = whereIs(filed);
    step.account = accountOf(step, header) + caveat;
    if (passes.empty() && &step != module.steps.data())
      step.account += " Any change is the work of passes that were not dumped.";
  }

  std::string accountOf(const DumpStep &step, const LogHeader &header) {
    const std::string &source = firstSources[&step - module.steps.data()];
    const std::string &place = step.pieces.front().place;
    if (place.empty())
      return std::format(
          "Read from {}.{}", source,
          header.ranOn.empty() || header.before ? "" : " The pass ran on " + header.ranOn + '.');
    return std::format("Read from {}: {}{}, put back into the module.", source, place,
                       step.pieces.size() > 1 ? std::format(" and {} more", step.pieces.size() - 1)
                                              : "");
  }

  /// The first step of that name that this function has not been through, or else a new one.
  DumpStep &stepFor(const std::string &name, const std::string &op, const std::string &place) {
    // Ops of another kind may hold these or lie within them, so their order must stay.
    if (place.empty() || op != groupedOp) {
      groups.clear();
      reached.clear();
    }
    groupedOp = place.empty() ? "" : op;
    std::vector<size_t> &candidates = groups[name];
    auto found = std::ranges::lower_bound(candidates, reached[place]);
    if (found == candidates.end()) {
      found = candidates.insert(found, module.steps.size());
      module.steps.push_back({.name = name});
    }
    reached[place] = *found + 1;
    return module.steps[*found];
  }

  DumpModule module;
  std::optional<DumpStep> failure;
  std::set<std::string> innerModules;
  /// By place, the pass that was announced and whose result has not come.
  std::map<std::string, std::string> pending;
  /// A pass on the module, of whose result only functions were printed.
  std::string seenInParts;
  /// By place, the last dump that still holds.
  std::map<std::string, uint64_t> hashes;
  std::map<ptrdiff_t, std::string> firstSources;
  /// The steps, by name, that further ops named `groupedOp` may join, and how far each op has come.
  std::string groupedOp;
  std::map<std::string, std::vector<size_t>> groups;
  std::map<std::string, size_t> reached;
};

} // namespace

Sections filed(Log log, const std::string &path) {
  Sections sections{{}, std::move(log.lastMessages)};
  for (LogSection &section : log.sections)
    sections.all.push_back({path, std::move(section)});
  return sections;
}

Result<Sections> scanLogFile(const std::string &path) {
  STEPWELL_TRY(head, readFile(path, 1 << 12));
  // Steps are read by their offsets, so the log must lie somewhere as UTF-8.
  auto inUtf8 = [&]() -> Result<std::string> {
    STEPWELL_TRY(bytes, readFile(path));
    return recoded(std::move(bytes));
  };
  STEPWELL_TRY(readable, needsRecoding(head) ? cachedCopy(path, "recoded", inUtf8)
                                             : std::filesystem::path(path));
  std::vector<char> buffer(size_t{1} << 16);
  std::ifstream file;
  file.rdbuf()->pubsetbuf(buffer.data(), static_cast<std::streamsize>(buffer.size()));
  file.open(readable, std::ios::binary);
  Log log = scanLog(file);
  if (!file.eof())
    return Error{std::format("Cannot read {} to its end.", path)};
  return filed(std::move(log), readable);
}

std::vector<DumpModule> modulesOf(Sections sections, const std::string &prefix) {
  std::vector<DumpModule> modules;
  Builder builder;
  for (FiledSection &filed : sections.all) {
    // A header alone is one that the log ends on, or one of LLVM's.
    filed.section.size = std::max<uint64_t>(filed.section.size, filed.section.complete ? 0 : 1);
    if (builder.endsBefore(filed.section))
      modules.push_back(std::exchange(builder, {}).finish({}));
    builder.add(filed);
  }
  modules.push_back(std::move(builder).finish(sections.lastMessages));
  std::erase_if(modules, [](const DumpModule &module) { return module.steps.empty(); });

  for (size_t i = 0; i < modules.size(); ++i) {
    DumpModule &module = modules[i];
    std::vector<std::string> parts{prefix, modules.size() > 1 ? std::format("run_{}", i + 1) : "",
                                   module.name};
    std::erase(parts, "");
    module.name = join(parts, ".");
    if (std::string &first = module.steps[0].name;
        !first.starts_with("before ") && !first.starts_with("after "))
      first.insert(0, "after ");
    if (!module.steps[0].pieces[0].place.empty())
      module.warnings.emplace_back("The dump starts with single functions, so until it prints the "
                                   "whole module, the steps hold only those that it has printed.");
  }
  return modules;
}

} // namespace stepwell
