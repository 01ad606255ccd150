// Decides what goes to a user's own tool: files that only it can read, and passes on its dialects.
#pragma once

#include "core/pipeline/Entry.h"
#include "core/pipeline/PassCatalogue.h"
#include "core/protocol/Snapshot.pb.h"

namespace stepwell {

/// Whether a tool has the dialect, and none of Stepwell's own engines.
bool onlyToolsKnow(const PassCatalogue &catalogue, std::string_view dialect);

/// The engine `usual`, unless the module has ops of a dialect that only a tool knows, and that
/// tool has the pass too. Elsewhere, `canonicalize` or `cse` would pass those ops by in silence.
std::string preferringTools(const PassCatalogue &catalogue, const std::string &pass,
                            const proto::Snapshot &snapshot, const std::string &usual);

/// With the tool in the name of each pass that only a tool has.
Pipeline withToolNames(const PassCatalogue &catalogue, Pipeline pipeline);

} // namespace stepwell
