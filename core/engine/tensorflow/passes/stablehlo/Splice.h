// Replaces an op with the body of a function from another module. HLO ops go by name here, which
// spares every file their headers.
#pragma once

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace stepwell {

/// Whether the op is `mhlo.NAME` or `stablehlo.NAME`.
bool isHlo(mlir::Operation *op, llvm::StringRef name);
/// Empty unless the op is a custom call.
llvm::StringRef callTarget(mlir::Operation *op);

/// The ops under `root` that satisfy `test`, inner ones first. The caller may erase them in turn.
llvm::SmallVector<mlir::Operation *> opsWhere(mlir::Operation *root,
                                              llvm::function_ref<bool(mlir::Operation *)> test);

/// Likewise, the custom calls with this target.
llvm::SmallVector<mlir::Operation *> callsOf(mlir::Operation *root, llvm::StringRef target);

/// Runs registered passes on a module of the caller's own.
mlir::LogicalResult runPasses(mlir::ModuleOp module, llvm::StringRef pipeline);

/// Copies the function's one block in front of `op`, at its location, and returns the results.
llvm::SmallVector<mlir::Value> copyBody(mlir::func::FuncOp function, mlir::Operation *op,
                                        mlir::ValueRange arguments);

/// Replaces `op` with the function `main` of `module`, which must call nothing. Fails, and leaves
/// the op, if their types differ.
mlir::LogicalResult replaceWithMain(mlir::Operation *op, mlir::ModuleOp module);

} // namespace stepwell
