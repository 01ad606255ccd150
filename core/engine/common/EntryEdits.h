// Changes to an entry function's signature, and the clean-up after them.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace stepwell {

/// Sets the function's type from its arguments and from what it returns.
void updateType(mlir::func::FuncOp function);

/// For a new argument or result. Its name is the last part of `path`, all of which a SavedModel
/// wants too. `initial` may be null.
mlir::DictionaryAttr portAttributes(mlir::ModuleOp module, llvm::ArrayRef<llvm::StringRef> path,
                                    mlir::Attribute initial = {});

/// Erases a SavedModel's initialisers.
void eraseInitializers(mlir::ModuleOp module);
/// Erases the symbols that no public function needs.
void eraseUnusedSymbols(mlir::ModuleOp module);

} // namespace stepwell
