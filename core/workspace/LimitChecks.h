// Holds files, texts and modules against the limits on size.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"
#include "core/protocol/Snapshot.pb.h"

#include <string_view>

namespace stepwell {

/// The size of a model's files and, for text, its nesting. This comes before any parser, since
/// those recurse.
Status checkLimits(const proto::ModelFile &file);

/// How deeply the brackets of MLIR, HLO or protobuf text are nested.
Status checkNesting(std::string_view text);

/// The number of ops, the depth of regions, and the size of every value.
Status checkLimits(const proto::Snapshot &snapshot);

} // namespace stepwell
