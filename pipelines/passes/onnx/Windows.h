// What ONNX's convolutions and poolings share. Their tensors are channels-first.
#pragma once

#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/onnx/Node.h"

namespace stepwell::onnx {

/// An attribute with a number for each spatial axis of the first operand, or with `each` of them.
mlir::FailureOr<Sizes> spatialAttribute(const Node &node, llvm::StringRef name, int64_t usual,
                                        int64_t least, size_t each = 1);
/// Those that all windows have.
KnownAttributes windowAttributes();
/// How a window of this size moves over the first operand, by the node's strides, dilations, pads
/// and auto_pad.
mlir::FailureOr<llvm::SmallVector<Slide>> slidesOf(const Node &node, SizesRef window);

mlir::Value channelsLast(Arrays &arrays, mlir::Value tensor);
mlir::Value channelsFirst(Arrays &arrays, mlir::Value tensor);

/// As Arrays::pad, but a negative margin takes elements away.
mlir::Value padOrCrop(Node &node, mlir::Value input, SizesRef before, SizesRef after, Scalar value,
                      SizesRef gaps = {});

} // namespace stepwell::onnx
