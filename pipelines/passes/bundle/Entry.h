// The entry function, and the attributes by which it describes a program's inputs and outputs.
#pragma once

#include "core/protocol/Conventions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace stepwell {

/// On an argument or result: its type before signedness was dropped.
inline constexpr llvm::StringLiteral typeAttribute = "stepwell.type";

/// `@main`, else the only public function. Reports an error and returns null if there is none, or
/// if a program cannot have its signature.
mlir::func::FuncOp findEntry(mlir::ModuleOp module);

/// The tensor that a program's user sees for an argument or result with these attributes, which
/// may be null. Scalars have rank 0, and `index` is i64.
mlir::RankedTensorType portType(mlir::Type type, mlir::DictionaryAttr attributes);

/// Before signs are dropped: gives each argument and result that has one its typeAttribute.
/// `seen` gives the type that a program's user is to see for that of a port.
void recordSigns(mlir::func::FuncOp function, llvm::function_ref<mlir::Type(mlir::Type)> seen);

} // namespace stepwell
