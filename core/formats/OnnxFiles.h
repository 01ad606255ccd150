// Finds the files in which an ONNX model keeps its weights.
#pragma once

#include "core/base/InputFiles.h"
#include "core/protocol/Model.pb.h"

namespace stepwell {

/// Adds those inside the model's folder, since the importer reads no others. Of a damaged model,
/// those that are named before the damage.
void addExternalData(const proto::ModelFile &model, InputFiles &files);

} // namespace stepwell
