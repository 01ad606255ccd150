// Turns a module of the tf dialect back into a graph, with TensorFlow's own exporter.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Engine.pb.h"

#include "mlir/IR/MLIRContext.h"
#include "tensorflow/core/protobuf/meta_graph.pb.h"

namespace stepwell {

/// The request's file is MLIR, and its entry function is @main. The graph calls that, and its one
/// signature gives the arguments and results the names of the request's inputs and outputs.
Result<tensorflow::MetaGraphDef> exportGraph(const proto::EvaluateRequest &request,
                                             mlir::MLIRContext &context);

} // namespace stepwell
