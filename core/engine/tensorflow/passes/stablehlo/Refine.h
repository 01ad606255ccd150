// Specializes shape-polymorphic StableHLO, by the passes that JAX and TensorFlow use for it.
#pragma once

#include "core/base/Result.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace stepwell {

/// Gives the arguments of its module's `main` these types, derives every other shape, and checks
/// and removes the shape assertions. After a failure the module is of no use.
Status refineShapes(mlir::func::FuncOp main, mlir::TypeRange arguments);

/// Whether the function has a dynamic shape or a shape assertion.
bool isPolymorphic(mlir::func::FuncOp function);

} // namespace stepwell
