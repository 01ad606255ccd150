// The list of all that a run reads. No output may replace one of these files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stepwell {

enum class InputRole : uint8_t {
  Model,      ///< The model's file, a SavedModel's graph and variables, or Caffe2's nets.
  Attachment, ///< A file that the model refers to: external weights, assets or a checkpoint.
  Sidecar,    ///< Part of the model with no bearing on its results, such as fingerprint.pb.
  Preset,
  Tool,
  Workspace,
};

struct InputFile {
  std::string path;
  InputRole role = InputRole::Model;
};

using InputFiles = std::vector<InputFile>;

} // namespace stepwell
