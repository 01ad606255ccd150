// Finds the files of a Caffe2 model from any one of them, by their names.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <filesystem>
#include <optional>

namespace stepwell {

/// The folder's predict_net, if it has one under a usual name.
std::optional<std::filesystem::path> predictNetIn(const std::filesystem::path &folder);

/// Takes either net. The path becomes predict_net's; the others are init_net and value_info.json,
/// where they exist.
Status completeCaffe2(proto::ModelFile &file);

} // namespace stepwell
