// Checks the sizes of texts and modules against the limits.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

#include <string_view>

namespace stepwell {

/// How deeply the brackets of MLIR, HLO or protobuf text are nested.
Status checkNesting(std::string_view text);

/// The number of ops, the depth of regions, and the size of every value.
Status checkLimits(const proto::Snapshot &snapshot);

} // namespace stepwell
