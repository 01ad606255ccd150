// Searches an op and all that is nested in it.
#pragma once

#include "mlir/IR/Operation.h"

namespace stepwell {

/// Whether `test` is true of `root` or of any op within it.
inline bool holdsAny(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> test) {
  auto stopAtMatch = [&](mlir::Operation *op) {
    return test(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  };
  return root->walk(stopAtMatch).wasInterrupted();
}

} // namespace stepwell
