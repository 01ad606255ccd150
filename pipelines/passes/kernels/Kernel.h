// The ops that run as one loop nest, and the function that holds them.
#pragma once

#include "pipelines/passes/kernels/Nest.h"

namespace stepwell {

/// Marks a function that stepwell-outline-kernels made.
inline constexpr llvm::StringLiteral kernelAttribute = "stepwell.kernel";

/// At least one of `sum` and `finish` is there.
struct Kernel {
  /// A convolution, matrix product, pooling or reduction.
  GenericOp sum;
  /// Element-wise, on the sum while it is still in registers.
  GenericOp finish;
  /// A tensor.pad or tensor.insert_slice, into which the result is written directly.
  mlir::Operation *placement = nullptr;

  GenericOp last() const { return finish ? finish : sum; }
  /// In the order of their use.
  llvm::SmallVector<mlir::Operation *> ops() const;
};

/// Whether a kernel can write its result through this op.
bool isPlacement(mlir::Operation *op);
/// The largest kernel that ends with this op.
std::optional<Kernel> kernelEndingAt(mlir::Operation *op);

/// The operands of the sum, then those of the finish, and last the kernel's result.
struct KernelNest {
  Nest nest;
  /// By operand. Null for one that is not read from memory.
  llvm::SmallVector<mlir::Value> tensors;
  size_t firstOfFinish = 0;
};
KernelNest nestOf(const Kernel &kernel);

} // namespace stepwell
