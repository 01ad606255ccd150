// Writes ONNX's sparse tensors as dense ones.
#pragma once

#include "core/base/Result.h"

#include "onnx/onnx_pb.h"

namespace stepwell {

/// Makes each sparse initializer an initializer, and each Constant's sparse_value its value, in
/// subgraphs too. It is an error if a tensor's parts do not fit together.
Status densifySparseTensors(onnx::GraphProto &graph);

} // namespace stepwell
