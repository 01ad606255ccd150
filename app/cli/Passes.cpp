// stepwell passes: the catalogue.
#include "app/cli/Commands.h"
#include "app/cli/Output.h"
#include "core/base/Text.h"

#include <format>
#include <iostream>

namespace stepwell {
namespace {

void printDetails(const proto::PassInfo &pass) {
  std::string anchor = pass.anchor().empty() ? "any op" : pass.anchor();
  // A tool's help does not tell its passes' anchors.
  const std::string kind = isToolEngine(pass.engines(0)) ? "Runs" : "Runs on " + anchor;
  std::cout << std::format("    {} in {}\n", pass.pipeline() ? "A pipeline" : kind,
                           join({pass.engines().begin(), pass.engines().end()}, " and "));
  for (const proto::PassOption &option : pass.options()) {
    std::string values = option.choices().empty()
                             ? option.type()
                             : join({option.choices().begin(), option.choices().end()}, "|");
    std::string usual = option.default_value().empty() ? "" : ", default " + option.default_value();
    std::cout << std::format("    {} ({}{})\n", option.name(), values, usual)
              << paragraph(option.description(), 8);
  }
}

} // namespace

Result<int> passesCommand(const Arguments &arguments) {
  Workspace workspace(arguments.environment);
  STEPWELL_TRY(catalogue, workspace.catalogue());
  std::vector<const proto::PassInfo *> found = catalogue->search(arguments.words);
  if (arguments.json) {
    proto::Catalogue report;
    std::vector<std::string> versions;
    for (const auto &[name, engine] : catalogue->engines())
      versions.push_back(engine.version());
    report.set_version(join(versions, ", "));
    for (const proto::PassInfo *pass : found)
      *report.add_passes() = *pass;
    printJson(std::cout, report);
    return 0;
  }
  constexpr size_t fewEnoughForDetails = 5;
  for (const proto::PassInfo *pass : found) {
    std::cout << pass->name() << '\n' << paragraph(pass->description(), 4);
    if (found.size() <= fewEnoughForDetails || pass->name() == arguments.words)
      printDetails(*pass);
  }
  if (found.empty())
    std::cout << std::format("No pass mentions '{}'.\n", arguments.words);
  return 0;
}

} // namespace stepwell
