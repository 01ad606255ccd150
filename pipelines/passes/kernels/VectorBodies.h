// Copies the scalar body of a linalg op, so that it computes on vectors.
#pragma once

#include "pipelines/passes/kernels/Generics.h"

namespace stepwell {

mlir::Value splat(mlir::ImplicitLocOpBuilder &b, mlir::TypedAttr number, int64_t lanes);

/// What the body of a vectorizable op yields. `operand` gives a vector of each that it reads.
mlir::Value onVectors(mlir::ImplicitLocOpBuilder &b, GenericOp op, int64_t lanes,
                      llvm::function_ref<mlir::Value(unsigned)> operand);

/// The op that adds a term to the sum, if the terms can be taken in any order.
mlir::Operation *combinerOf(GenericOp sum);
/// That op, on two vectors of partial sums.
mlir::Value combine(mlir::ImplicitLocOpBuilder &b, GenericOp sum, mlir::ValueRange parts);

} // namespace stepwell
