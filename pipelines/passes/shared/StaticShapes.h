// Tells types with static shapes from those with dynamic ones.
#pragma once

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/TypeRange.h"

namespace stepwell {

inline bool isStaticTensor(mlir::Type type) {
  const auto tensor = mlir::dyn_cast<mlir::TensorType>(type);
  return tensor && tensor.hasStaticShape();
}

/// Types other than tensors do not count against it.
inline bool hasStaticShapes(mlir::TypeRange types) {
  return llvm::all_of(types, [](mlir::Type type) {
    return !mlir::isa<mlir::TensorType>(type) || isStaticTensor(type);
  });
}

} // namespace stepwell
