// Takes a model's weights and the user's folders out of what is meant to be shared.
#pragma once

#include "core/protocol/Edit.pb.h"
#include "core/protocol/Snapshot.pb.h"

#include <string>
#include <string_view>

namespace stepwell {

/// The edit that replaces every weight of an MLIR module.
proto::Edit blankAllWeights(const proto::Snapshot &snapshot);

/// The same for HLO, which no engine edits: in its text, arrays become ones or zeros.
std::string withBlankHloConstants(std::string_view hlo);

/// IR or a message, with each location's file under its name alone.
std::string withoutFolders(std::string_view text);

} // namespace stepwell
