// Writes a Caffe2 graph as the caffe2 dialect: one op for each node, with its arguments.
#pragma once

#include "core/engine/upstream/caffe2/Graph.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace stepwell::caffe2 {

enum class WeightValues : uint8_t {
  Real,
  Zeros, ///< For work on shapes alone, since a context never frees an attribute.
};

/// An input has the type that the options give, else the declared one, else f32. It has its
/// declared shape, unless the options give another: a later step pins that.
Result<mlir::OwningOpRef<mlir::ModuleOp>> moduleOf(const Graph &graph, const ValueInfo &declared,
                                                   const proto::ImportOptions &options,
                                                   WeightValues wanted, mlir::MLIRContext &context);

} // namespace stepwell::caffe2
