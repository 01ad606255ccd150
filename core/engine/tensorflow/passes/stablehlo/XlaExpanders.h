// Runs XLA's expanders on an MLIR module. A file of its own, since XLA's headers are slow to
// compile.
#pragma once

#include "core/base/Result.h"

#include "mlir/IR/BuiltinOps.h"

namespace stepwell {

/// The same program in StableHLO, without random bit generators and matrix decompositions. Uses up
/// `module`.
Result<mlir::OwningOpRef<mlir::ModuleOp>> runXlaExpanders(mlir::ModuleOp module);

} // namespace stepwell
