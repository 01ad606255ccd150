// The arithmetic that ONNX's quantized operators share.
#pragma once

#include "pipelines/passes/onnx/Node.h"

namespace stepwell::onnx {

/// A scale or a zero point, shaped to broadcast over a tensor of that rank. If it is a vector, it
/// runs along the axis.
mlir::FailureOr<mlir::Value> perAxis(Node &node, mlir::Value parameter, int64_t axis, int64_t rank);
/// An operand of integers as i32, less the zero point in another operand, if that is there.
mlir::FailureOr<mlir::Value> centred(Node &node, unsigned operand, unsigned zeroPoint,
                                     int64_t axis);
/// Sums of products of two quantized operands, in the result's quantization. `scales` are those of
/// the two and of the result.
mlir::Value requantized(Node &node, mlir::Value sums, llvm::ArrayRef<mlir::Value> scales,
                        unsigned zeroPoint);

} // namespace stepwell::onnx
