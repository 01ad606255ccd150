// Decides which engine runs a pass, so that the user never has to.
#include "core/client/Routing.h"

#include "core/client/EngineClient.h"
#include "core/protocol/Conventions.h"

#include <algorithm>

namespace stepwell {

std::set<std::string> opsAndDialects(const proto::Snapshot &snapshot) {
  std::vector<bool> seen(snapshot.strings_size());
  std::set<std::string> names;
  for (const proto::Op &op : snapshot.ops())
    if (!seen[op.name()]) {
      seen[op.name()] = true;
      const std::string &name = snapshot.strings(static_cast<int>(op.name()));
      names.insert({name, name.substr(0, name.find('.'))});
    }
  return names;
}

std::string engineFor(const proto::PassInfo &pass, const proto::Snapshot &snapshot) {
  if (pass.engines_size() == 1)
    return pass.engines(0);
  // XLA's HLO becomes StableHLO.
  for (const std::string &name : opsAndDialects(snapshot))
    if (name == "hlo" || std::ranges::count(tensorflowDialects, name) > 0)
      return tensorflowEngine;
  return upstreamEngine;
}

bool needsTensorflowBetween(const std::string &from, const std::string &to) {
  return (from == xlaEngine || to == xlaEngine) && from != tensorflowEngine &&
         to != tensorflowEngine;
}

} // namespace stepwell
