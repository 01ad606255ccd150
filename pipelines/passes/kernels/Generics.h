// Questions about linalg.generic ops on tensors of fixed shape, and small rewrites of them.
#pragma once

#include "pipelines/passes/arrays/Arrays.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace stepwell {

using mlir::linalg::GenericOp;

/// One result, fixed shapes, some elements, and loops that its body cannot see.
bool isRegular(GenericOp op);
bool isElementwise(GenericOp op);
/// Element-wise, and yields its one input: a transposition, a broadcast or a fill.
bool isCopy(GenericOp op);
/// The inputs that the body reads. A pooling's window is not among them.
llvm::SmallVector<mlir::OpOperand *> readInputs(GenericOp op);
/// Sums over a function of two inputs: a convolution or a matrix product.
bool isContraction(GenericOp op);
bool isVectorElement(mlir::Type type);

/// The one constant that all of the tensor's elements are, if that is so.
mlir::TypedAttr uniformValue(mlir::Value tensor);
/// Null unless the tensor is a constant.
mlir::DenseElementsAttr constantValue(mlir::Value tensor);
/// Null if the value has several users, or none.
mlir::Operation *onlyUser(mlir::Value value);

/// Has the op read the input of the copy that makes this operand. False if it cannot.
bool absorbCopy(GenericOp op, mlir::OpOperand &operand);
void setOperand(GenericOp op, mlir::OpOperand &operand, mlir::Value value, mlir::AffineMap map);
/// A new element-wise op with the body of `op`, whose loops are the axes of `shape`.
mlir::Value withBodyOf(Arrays &arrays, GenericOp op, mlir::ValueRange inputs,
                       llvm::SmallVector<mlir::AffineMap> maps, SizesRef shape);
/// Erases the ops that nothing needs.
void sweep(mlir::Operation *root);

} // namespace stepwell
