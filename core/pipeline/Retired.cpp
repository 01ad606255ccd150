// Brings a pipeline from an old tutorial or forum post up to date.
#include "core/pipeline/Retired.h"

#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/pipeline/PipelineText.h"
#include "core/protocol/TextProto.h"

#include <format>

namespace stepwell {
namespace {

const proto::RetiredPass *retiredPass(const std::string &name) {
  for (const proto::RetiredPass &row : retiredNames().passes())
    if (matchesAny(row.names(), name))
      return &row;
  return nullptr;
}

const proto::RetiredOption *retiredOption(const std::string &pass, const std::string &name,
                                          const std::string &whole) {
  for (const proto::RetiredOption &row : retiredNames().options())
    for (const std::string &option : row.options())
      if (row.pass() == pass && (option == name || option == whole))
        return &row;
  return nullptr;
}

std::string sentence(const std::string &what, const std::string &why,
                     const std::string &successor) {
  if (why.empty())
    return std::format("{} is now called {}.", what, successor);
  return std::format("{} is gone: {}.{}", what, why,
                     successor.empty() ? "" : " Use " + successor + ".");
}

void modernizeOptions(PassSpec &pass, std::vector<std::string> &changes) {
  std::vector<std::string> options;
  const size_t before = changes.size();
  for (const auto &[name, value] : splitOptions(pass.options)) {
    const std::string assignment = value.empty() ? "" : "=" + value;
    const proto::RetiredOption *row = retiredOption(pass.name, name, name + assignment);
    if (row == nullptr) {
      options.push_back(name + assignment);
      continue;
    }
    const bool valued = row->successor().find('=') != std::string::npos;
    changes.push_back(
        sentence(std::format("The option {} of {}", valued ? name + assignment : name, pass.name),
                 row->why(), row->successor()));
    if (!row->successor().empty())
      options.push_back(row->successor() + (valued ? "" : assignment));
  }
  if (changes.size() > before)
    pass.options = join(options, " ");
}

/// The options of the old pass go to those of its successors that have them.
Passes successorsOf(const PassCatalogue &catalogue, const PassSpec &old,
                    const proto::RetiredPass &row, std::vector<std::string> &changes) {
  Result<ParsedPipeline> parsed = parsePipeline(row.successor());
  Passes successors = parsed ? parsed->passes : Passes{};
  for (const auto &[name, value] : splitOptions(old.options)) {
    const std::string option = value.empty() ? name : name + "=" + value;
    bool taken = false;
    for (PassSpec &successor : successors) {
      const proto::PassInfo *info = catalogue.find(successor.name);
      if ((info && std::ranges::count(info->options(), name, &proto::PassOption::name) > 0) ||
          retiredOption(successor.name, name, option)) {
        successor.options += (successor.options.empty() ? "" : " ") + option;
        taken = true;
      }
    }
    if (!taken && !successors.empty())
      changes.push_back(std::format("Its option {} has no counterpart.", name));
  }
  return successors;
}

} // namespace

const proto::RetiredNames &retiredNames() {
  static const proto::RetiredNames names = [] {
    const char *text =
#include "RetiredNames.inc"
        ;
    proto::RetiredNames parsed;
    parseBuiltIn(text, parsed);
    return parsed;
  }();
  return names;
}

const proto::ForeignPass *foreignPass(const std::string &name) {
  for (const proto::ForeignPass &row : retiredNames().foreign())
    if (matchesAny(row.names(), name))
      return &row;
  return nullptr;
}

Result<Pipeline> equivalentOf(const Entry &entry, const proto::ForeignPass &row) {
  const std::string whose =
      std::format("{} is a pass of {}, and Stepwell's own builds of MLIR lack it.", entry.name(),
                  row.program());
  if (row.equivalent().empty() || !entry.pass()->options.empty())
    return Error{.message = whose, .remedies = {{"To run it, give that program", Setting::Tool}}};
  STEPWELL_TRY(parsed, parsePipeline(row.equivalent()));
  Pipeline passes =
      toPipeline(parsed.passes, entry.name(),
                 std::format("{} In its place, Stepwell runs {}.", whose, row.equivalent()));
  for (Entry &each : passes)
    each.enabled = entry.enabled;
  return passes;
}

Modernized modernize(const PassCatalogue &catalogue, const Pipeline &passes) {
  Modernized result;
  std::vector<std::string> changes;
  const proto::RetiredPass *previous = nullptr;
  for (const Entry &entry : passes) {
    const PassSpec *pass = entry.pass();
    const proto::RetiredPass *row =
        !pass || catalogue.find(pass->name) ? nullptr : retiredPass(pass->name);
    Pipeline current{entry};
    if (row != nullptr) {
      changes.push_back(sentence("The pass " + pass->name, row->why(), row->successor()));
      result.complete = result.complete && !row->lost();
      // A run of passes with one successor, such as the *-bufferize passes, needs it once.
      current =
          row == previous ? Pipeline{} : toPipeline(successorsOf(catalogue, *pass, *row, changes));
    }
    previous = entry.enabled ? row : nullptr;
    for (Entry &each : current) {
      each.enabled = entry.enabled;
      if (each.pass())
        modernizeOptions(*each.pass(), changes);
      result.pipeline.push_back(std::move(each));
    }
  }
  for (const std::string &change : changes)
    addOnce(result.changes, change);
  return result;
}

} // namespace stepwell
