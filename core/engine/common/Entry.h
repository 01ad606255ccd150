// A module's entry function, and the names of its inputs and outputs.
#pragma once

#include "core/protocol/Conventions.h"
#include "core/protocol/Model.pb.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

#include <string>

namespace stepwell {

/// The public functions that have a body, without a SavedModel's initialisers.
llvm::SmallVector<mlir::func::FuncOp> callableFunctions(mlir::ModuleOp module);
/// The function with this name or signature. With no name: `main`, else the only callable one.
/// Null if there is none.
mlir::func::FuncOp findEntry(mlir::ModuleOp module, llvm::StringRef name);

/// Whether the argument stands for a SavedModel's variable or asset, and so is no input.
bool isBound(mlir::func::FuncOp function, unsigned argument);
/// The list "inputs" or "outputs" of tf.entry_function, in which a graph or a flatbuffer names its
/// tensors. Empty if the function has none.
llvm::SmallVector<llvm::StringRef> tensorNames(mlir::func::FuncOp function, llvm::StringRef list);
std::string inputName(mlir::func::FuncOp function, unsigned argument);
std::string outputName(mlir::func::FuncOp function, unsigned result);
/// Writes those names into nameAttribute, where they stay if arguments or results come and go.
void recordNames(mlir::func::FuncOp entry);

proto::Signature describeFunction(mlir::func::FuncOp function);
proto::ModelInfo describeModule(mlir::ModuleOp module);

} // namespace stepwell
