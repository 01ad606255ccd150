// Tells a module that was printed without its large constants, and so cannot become a program.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

namespace stepwell {

/// Refuses an imported module, in MLIR or HLO, that lacks the value of a constant. The error is the
/// input's fault, and says how to print the module whole.
Status requireConstants(const proto::Snapshot &imported);

} // namespace stepwell
