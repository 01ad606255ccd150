// What the window is asked to open.
#pragma once

#include "core/formats/ModelSource.h"
#include "core/protocol/Model.pb.h"

namespace stepwell {

/// All may be empty.
struct WindowRequest {
  ModelSource source;
  proto::ImportOptions options;
  std::string preset;
  std::string pipeline;
  std::string target;
  /// The TFLite runtime to check files against.
  std::string runtime;
  /// Runs the pipeline, saves the window there as PNG, and quits.
  std::string screenshot;
};

} // namespace stepwell
