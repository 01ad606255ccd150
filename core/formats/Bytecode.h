// Tells whether a file of MLIR bytecode is whole.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

namespace stepwell {

/// Refuses bytecode that ends within a section, or before the last section that MLIR needs. MLIR's
/// own reader would speak of bytes that it cannot parse.
Status refuseTruncatedBytecode(proto::ModelFile &model);

} // namespace stepwell
