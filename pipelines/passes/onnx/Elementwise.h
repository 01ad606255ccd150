// What ONNX's element-wise operators share. The body computes on widened numbers, and its result
// goes back to the operands' type unless it is a truth.
#pragma once

#include "pipelines/passes/onnx/Node.h"

namespace stepwell::onnx {

/// For a node with so many operands, of one type, which broadcast.
mlir::FailureOr<Values> elementwise(Node &node, unsigned count, Arrays::Body body);
/// For a node with one operand, of floats.
mlir::FailureOr<Values> onReals(Node &node, llvm::function_ref<Scalar(Scalar)> body);

} // namespace stepwell::onnx
