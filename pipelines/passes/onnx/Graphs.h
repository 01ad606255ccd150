// The function that holds an ONNX graph, and the graphs within its branches and loops.
#pragma once

#include "pipelines/passes/onnx/Node.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace stepwell::onnx {

/// Erases the operators and constants that nothing uses, and makes the function's type that of
/// what it returns. One that checks a shape stays.
void tidy(mlir::func::FuncOp function);

/// Gives the arguments of the body of a Loop or a Scan the types that follow from its operands.
/// Those that do not follow keep theirs.
void typeBodyArguments(mlir::Operation *op);

} // namespace stepwell::onnx
