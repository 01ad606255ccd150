// Inlines a model's own functions.
#pragma once

#include "onnx/onnx_pb.h"

namespace stepwell {

/// Throws, as the library does, if they cannot be inlined.
void inlineFunctions(onnx::ModelProto &model);

} // namespace stepwell
