// The way into the window from the command line.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include <string>

namespace stepwell {

/// All may be empty.
struct WindowRequest {
  std::string file;
  proto::ImportOptions options;
  std::string preset;
  std::string pipeline;
  std::string target;
  /// The TFLite runtime to check files against.
  std::string runtime;
  /// Runs the pipeline, saves the window there as PNG, and quits.
  std::string screenshot;
};

/// Creates the QApplication, and runs it until it quits. Only a screenshot can fail.
Status runWindow(char *program, const WindowRequest &request);

/// The offscreen platform warns of its own limits at every change of layout. This drops those
/// warnings, and passes all others to the message handler that was in place.
void muteOffscreenWarnings();

} // namespace stepwell
