// Finds how long a function's tensor lists and stacks get.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"

namespace stepwell {

/// The values that an integer may have, or the lengths that a list may have.
struct Bounds {
  /// Stands for any value from here on, and its negative for any value from there down.
  static constexpr int64_t limit = INT32_MAX;
  int64_t least = -limit, most = limit;

  bool isExactly(int64_t value) const { return least == value && most == value; }
  bool operator==(const Bounds &) const = default;
};

struct ListLength {
  /// The size that its op asks for: a length, or for an empty list or a stack the greatest one.
  /// Negative if it asks for none, or for one that is not constant.
  int64_t declared = -1;
  /// The greatest length that it may reach.
  int64_t peak = 0;
  /// An op that may lengthen it, or else the one that makes it empty. Null if its length is always
  /// the declared one.
  mlir::Operation *grower = nullptr;
  /// Its lengths at the ops whose results depend on them, such as tf.TensorListStack.
  std::optional<Bounds> observed;
};

/// An op that can make a list or a stack longer.
bool canLengthen(mlir::Operation *op);
/// An op that makes a list or a stack to push onto.
bool makesEmptyList(mlir::Operation *op);

/// By the op that makes the list. A list that grows and whose op is unknown is filed under the op
/// that lengthens it. Control flow must be in regions.
llvm::MapVector<mlir::Operation *, ListLength> listLengths(mlir::func::FuncOp function);

} // namespace stepwell
