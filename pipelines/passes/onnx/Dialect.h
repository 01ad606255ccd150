// The onnx dialect, which is not registered: an op is "onnx.OpType" in generic form, with the
// node's inputs, outputs and attributes. An operator of another domain is "onnx.DOMAIN.OpType".
#pragma once

#include "mlir/IR/Types.h"

namespace stepwell {

/// On the module: the version of the standard domain.
inline constexpr llvm::StringLiteral onnxOpsetAttribute = "onnx.opset";
/// On an op: the private function that the standard defines it as.
inline constexpr llvm::StringLiteral onnxDefinitionAttribute = "onnx.definition";
/// On an op: why its node is not valid. Such an op is not lowered.
inline constexpr llvm::StringLiteral onnxFaultAttribute = "onnx.fault";

/// The element type for a TensorProto.DataType. Signed integers are signless. A code that MLIR has
/// no type for gives !onnx.string or !onnx.unknown.
mlir::Type onnxElementType(mlir::MLIRContext *context, int64_t code);
/// A type such as !onnx.sequence.
mlir::Type onnxOpaqueType(mlir::MLIRContext *context, llvm::StringRef name);

/// Whether the passes have a lowering of their own for an op such as "onnx.Conv".
bool hasOnnxLowering(llvm::StringRef op);

} // namespace stepwell
