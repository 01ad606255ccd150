// Decides which engine runs a pass, so that the user never has to.
#include "core/client/Routing.h"

#include "core/client/EngineTable.h"
#include "core/ir/Ops.h"

#include <algorithm>

namespace stepwell {

std::string engineFor(const PassCatalogue &catalogue, const proto::PassInfo &pass,
                      const proto::Summary &module) {
  if (isToolEngine(pass.engines(0)))
    return pass.engines(0);
  const std::vector<NameCount> present = countDialects(module);
  auto isPresent = [&](const std::string &dialect) {
    return std::ranges::count(present, dialect, &NameCount::name) > 0;
  };
  for (const Tool &tool : catalogue.tools())
    if (catalogue.find(pass.name(), tool.name))
      for (const std::string &dialect : catalogue.engines().at(tool.name).dialects())
        if (isPresent(dialect) && onlyToolsKnow(catalogue, dialect))
          return tool.name;
  for (const std::string &engine : pass.engines())
    if (std::ranges::any_of(rowOf(engine).dialects, isPresent))
      return engine;
  return *pass.engines().rbegin();
}

std::vector<std::string> handoffsBetween(const std::string &from, const std::string &to) {
  if (from == to)
    return {};
  for (const std::string &converter : {rowOf(from).converter, rowOf(to).converter})
    if (!converter.empty() && converter != from && converter != to)
      return {converter, to};
  return {to};
}

bool onlyToolsKnow(const PassCatalogue &catalogue, std::string_view dialect) {
  bool known = false;
  for (const auto &[engine, own] : catalogue.engines())
    if (std::ranges::count(own.dialects(), dialect) > 0) {
      if (!isToolEngine(engine))
        return false;
      known = true;
    }
  return known;
}

Pipeline withToolNames(const PassCatalogue &catalogue, Pipeline pipeline) {
  for (Entry &entry : pipeline)
    if (const proto::PassInfo *info = entry.pass() ? catalogue.find(entry.name()) : nullptr;
        info && isToolEngine(info->engines(0)))
      entry.pass()->name = bareName(entry.name()) + "@" + info->engines(0);
  return pipeline;
}

} // namespace stepwell
