// Decides which engine runs a pass, so that the user never has to.
#pragma once

#include "core/pipeline/PassCatalogue.h"
#include "core/protocol/Snapshot.pb.h"

#include <set>
#include <string>

namespace stepwell {

/// The names of a snapshot's ops, and of their dialects.
std::set<std::string> opsAndDialects(const proto::Snapshot &snapshot);

/// The only engine that has the pass. If both have it, tensorflow while tf, tfl or HLO ops remain,
/// else upstream.
std::string engineFor(const proto::PassInfo &pass, const proto::Snapshot &snapshot);

/// Only the tensorflow engine converts between MLIR and HLO.
bool needsTensorflowBetween(const std::string &from, const std::string &to);

} // namespace stepwell
