// Changes of type that leave the bits alone. A model's integers may carry a sign or a scale, while
// those of arith and the dialects below it do not.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace stepwell {

/// The same scalar or shaped type with signless integers.
mlir::Type withoutSign(mlir::Type type);

/// The value under another type, by a cast that retype() will remove.
mlir::Value castTo(mlir::ImplicitLocOpBuilder &builder, mlir::Value value, mlir::Type type);
mlir::Value castToSignless(mlir::ImplicitLocOpBuilder &builder, mlir::Value value);

/// Changes the type of every value and function, and removes the casts that then do nothing.
void retype(mlir::Operation *root, llvm::function_ref<mlir::Type(mlir::Type)> change);

/// Makes the type of a function of one block that of what it takes and returns.
void fitSignature(mlir::func::FuncOp function);

} // namespace stepwell
