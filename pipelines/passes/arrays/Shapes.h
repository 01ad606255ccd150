// The shapes of tensors.
#pragma once

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace stepwell {

using Sizes = llvm::SmallVector<int64_t, 6>;
using SizesRef = llvm::ArrayRef<int64_t>;
using Values = llvm::SmallVector<mlir::Value>;

/// A shape has few elements. Results of up to this many are worth computing at compile time.
inline constexpr int64_t longestShape = 64;

/// A running f32 sum of more terms than this can lose its fifth digit, so it is kept in f64.
inline constexpr int64_t longestFloatSum = 1024;

inline SizesRef shapeOf(mlir::Value tensor) {
  return mlir::cast<mlir::ShapedType>(tensor.getType()).getShape();
}
inline int64_t rankOf(mlir::Value tensor) { return static_cast<int64_t>(shapeOf(tensor).size()); }
inline int64_t countOf(SizesRef shape) { return mlir::ShapedType::getNumElements(shape); }
inline mlir::Type elementOf(mlir::Value tensor) {
  return mlir::cast<mlir::ShapedType>(tensor.getType()).getElementType();
}

/// "[2, 3]".
std::string spelled(SizesRef shape);
/// Nothing if the shapes do not broadcast.
std::optional<Sizes> broadcastShape(llvm::ArrayRef<SizesRef> shapes);
/// The permutations that move axis 1 to the end, and back. The rank is at least 2.
Sizes channelsLastOrder(int64_t rank);
Sizes channelsFirstOrder(int64_t rank);

} // namespace stepwell
