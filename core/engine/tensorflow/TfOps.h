// TensorFlow's ops and types by name, which spares every file the half minute of tf_ops.h.
#pragma once

#include "core/protocol/Conventions.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace stepwell {

/// TensorFlow 1's kind of variable.
inline bool isReferenceVariable(mlir::Operation *op) {
  return isNamed(op, "tf.VariableV2") || isNamed(op, "tf.Variable");
}

/// Either kind of variable.
inline bool isVariableOp(mlir::Operation *op) {
  return isReferenceVariable(op) || isNamed(op, "tf.VarHandleOp");
}

/// Whether the type is a tensor of `!tf_type.f32ref` or its like.
bool isReference(mlir::Type type);
bool isResource(mlir::Type type);
/// Whether no op writes through this reference to a variable.
bool isOnlyRead(mlir::Value reference);
/// The type of a handle to a variable of the given type.
mlir::Type resourceOf(mlir::Type value);
/// The type of the variable behind a handle; null if the handle does not say.
mlir::Type heldBy(mlir::Type handle);

mlir::Operation *createOp(mlir::OpBuilder &builder, mlir::Location location, llvm::StringRef name,
                          mlir::ValueRange operands, mlir::TypeRange results,
                          llvm::ArrayRef<mlir::NamedAttribute> attributes = {});
mlir::Value createConstant(mlir::OpBuilder &builder, mlir::Location location,
                           mlir::ElementsAttr value);
/// An mhlo.custom_call with no results. It has a side effect, so passes neither drop nor move it.
mlir::Operation *createEffect(mlir::OpBuilder &builder, mlir::Location location,
                              llvm::StringRef target, mlir::ValueRange operands,
                              llvm::StringRef config);
/// The text that createEffect was given.
llvm::StringRef configOf(mlir::Operation *effect);

} // namespace stepwell
