// ONNX's types, tensors and attributes as MLIR's.
#pragma once

#include "core/base/Result.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "onnx/onnx_pb.h"

namespace stepwell {

/// What raw_data would hold for a tensor that keeps its numbers, of this width, in a typed field.
std::string typedBytes(const onnx::TensorProto &tensor, size_t width);
/// A type that says nothing gives tensor<*x!onnx.unknown>.
mlir::Type importType(const onnx::TypeProto &type, mlir::MLIRContext *context);
/// The type of the tensor, without its numbers.
onnx::TypeProto typeOf(const onnx::TensorProto &tensor);
/// It is an error if the numbers do not fill the shape.
Result<mlir::DenseElementsAttr> importTensor(const onnx::TensorProto &tensor,
                                             mlir::MLIRContext *context);
/// Null for a kind that the dialect does not hold: graphs, types and sparse tensors.
Result<mlir::Attribute> importAttribute(const onnx::AttributeProto &attribute,
                                        mlir::MLIRContext *context);
/// A Constant's value_int, value_floats and the like, as a tensor. Null for any other attribute.
mlir::DenseElementsAttr asTensor(mlir::Attribute attribute);

} // namespace stepwell
