// Gives static shapes to the results that stayed dynamic when the inputs were pinned.
#pragma once

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace stepwell {

/// Whether a public function has static inputs and a dynamic result, and MLIR knows all the ops.
bool hasDynamicResults(mlir::ModuleOp module);

/// MLIR has no shape inference for linalg and tensor, but these passes carry shapes forward, up to
/// a cast in front of each result.
mlir::OpPassManager shapeCarriers();

/// Lets public functions return what stands behind those casts.
void dropResultCasts(mlir::ModuleOp module);

} // namespace stepwell
