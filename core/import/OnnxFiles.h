// Finds the files in which an ONNX model keeps its weights.
#pragma once

#include <filesystem>
#include <set>

namespace stepwell {

/// Those inside the model's folder, since the importer reads no others. They need not exist. Of a
/// damaged model, those that are named before the damage.
std::set<std::filesystem::path> externalDataOf(const std::filesystem::path &model);

} // namespace stepwell
