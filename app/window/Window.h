// The way into the window from the command line.
#pragma once

#include "app/window/WindowRequest.h"
#include "core/base/Result.h"
#include "core/client/Environment.h"

namespace stepwell {

/// Creates the QApplication, and runs it until it quits. Only a screenshot can fail.
Status runWindow(char *program, const Environment &environment, const WindowRequest &request);

/// The offscreen platform warns of its own limits at every change of layout. This drops those
/// warnings, and passes all others to the message handler that was in place.
void muteOffscreenWarnings();

} // namespace stepwell
