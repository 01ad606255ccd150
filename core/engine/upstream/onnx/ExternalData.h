// Loads the weights that an ONNX model keeps in other files.
#pragma once

#include "core/base/Result.h"

#include "onnx/onnx_pb.h"

namespace stepwell {

/// Moves them into the model, which was read from `path`. A file that does not lie inside the
/// model's folder, once links are followed, is an error.
Status loadExternalData(onnx::ModelProto &model, const std::string &path);

} // namespace stepwell
