// Decides what goes to a user's own tool.
#include "core/client/tool/ToolRouting.h"

#include "core/client/Routing.h"
#include "core/client/tool/Tools.h"

namespace stepwell {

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

std::string preferringTools(const PassCatalogue &catalogue, const std::string &pass,
                            const proto::Snapshot &snapshot, const std::string &usual) {
  for (const Tool &tool : isToolEngine(usual) ? std::vector<Tool>() : registeredTools()) {
    if (!catalogue.find(pass, tool.name))
      continue;
    const std::set<std::string> present = opsAndDialects(snapshot);
    for (const std::string &dialect : catalogue.engines().at(tool.name).dialects())
      if (present.contains(dialect) && onlyToolsKnow(catalogue, dialect))
        return tool.name;
  }
  return usual;
}

Pipeline withToolNames(const PassCatalogue &catalogue, Pipeline pipeline) {
  for (Entry &entry : pipeline)
    if (const proto::PassInfo *info = entry.pass() ? catalogue.find(entry.name()) : nullptr;
        info && isToolEngine(info->engines(0)))
      entry.pass()->name = bareName(entry.name()) + "@" + info->engines(0);
  return pipeline;
}

} // namespace stepwell
