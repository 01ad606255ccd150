// Gathers the passes of Stepwell's own engines and of the user's tools.
#include "core/client/Catalogues.h"

#include "core/base/Files.h"
#include "core/base/Note.h"
#include "core/base/Text.h"
#include "core/client/EngineTable.h"

#include <format>

namespace stepwell {

Result<std::shared_ptr<const PassCatalogue>> loadCatalogue(const Environment &environment,
                                                           const Cancellation &cancel) {
  std::map<std::string, proto::Catalogue> catalogues;
  for (const EngineRow &row : engineTable()) {
    if (!row.hasCatalogue)
      continue;
    const std::string path = row.program() + ".catalogue";
    if (const Result<std::string> bytes = readFile(path);
        !bytes || !catalogues[row.name].ParseFromString(*bytes))
      return Error{std::format("Cannot read the passes of the {} engine from {}. Rebuild or "
                               "reinstall Stepwell.",
                               row.name, path),
                   Error::Kind::Failed};
  }
  const std::vector<Tool> tools = environment.tools->all();
  for (const Tool &tool : tools)
    if (Result<proto::Catalogue> answer = environment.describe(tool, cancel))
      catalogues[tool.name] = std::move(*answer);
    else if (answer.error().kind == Error::Kind::Cancelled)
      return answer.error();
  return std::make_shared<const PassCatalogue>(std::move(catalogues), tools);
}

Error unknownPass(const Environment &environment, const PassCatalogue &catalogue,
                  const std::string &name) {
  if (const std::string wanted = toolNamedBy(name); !wanted.empty()) {
    const std::optional<Tool> tool = environment.tools->find(wanted);
    if (!tool)
      return toolIsMissing(wanted);
    if (Result<proto::Catalogue> described = environment.describe(*tool); !described)
      return described.error();
  }
  std::vector<std::string> names;
  for (const proto::PassInfo &pass : catalogue.passes())
    names.push_back(pass.name());
  names = nearestFirst(name, std::move(names));
  names.resize(std::min<size_t>(names.size(), 3));
  return {.message =
              std::format("There is no pass '{}'. The nearest names: {}.", name, join(names, ", ")),
          .remedies = {{"Search them all", Setting::PassSearch},
                       {"For a pass of your own compiler, give its opt program", Setting::Tool}}};
}

} // namespace stepwell
