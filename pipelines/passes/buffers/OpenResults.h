// Closes the shapes of results that were left open when the inputs were pinned.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace stepwell {

/// Whether a public function has fixed inputs and an open result, and MLIR knows all the ops.
bool hasOpenResults(mlir::ModuleOp module);

/// MLIR has no shape inference for linalg and tensor, but these passes carry shapes forward, up to
/// a cast in front of each result.
mlir::OpPassManager shapeCarriers();

/// Lets public functions return what stands behind those casts.
void dropResultCasts(mlir::ModuleOp module);

} // namespace stepwell
