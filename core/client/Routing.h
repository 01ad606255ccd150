// Decides which engine runs a pass, so that the user never has to.
#pragma once

#include "core/pipeline/PassCatalogue.h"
#include "core/protocol/Snapshot.pb.h"

#include <string>
#include <vector>

namespace stepwell {

/// Of the engines that have the pass, a tool that alone knows one of the module's dialects, since
/// elsewhere `canonicalize` or `cse` would pass those ops by in silence. Else the one whose row in
/// the table of engines lists such a dialect, and else the last.
std::string engineFor(const PassCatalogue &catalogue, const proto::PassInfo &pass,
                      const proto::Summary &module);

/// The engines that a module is handed to on its way, ending with `to`. Empty if it is there.
std::vector<std::string> handoffsBetween(const std::string &from, const std::string &to);

/// Whether a tool has the dialect, and none of Stepwell's own engines.
bool onlyToolsKnow(const PassCatalogue &catalogue, std::string_view dialect);

/// With the tool in the name of each pass that only a tool has.
Pipeline withToolNames(const PassCatalogue &catalogue, Pipeline pipeline);

} // namespace stepwell
