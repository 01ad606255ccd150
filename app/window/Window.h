// The way into the window from the command line.
#pragma once

#include "app/window/WindowRequest.h"
#include "core/base/Result.h"
#include "core/client/Environment.h"

#include <array>
#include <memory>

class QApplication;

namespace stepwell {

/// The QApplication, with Stepwell's own fonts and locale.
class Application {
public:
  explicit Application(std::string program);
  ~Application();
  Application(const Application &) = delete;
  Application &operator=(const Application &) = delete;

private:
  /// Qt keeps references to these.
  std::string name;
  int argc = 1;
  std::array<char *, 2> argv{};
  std::unique_ptr<QApplication> application;
};

/// Creates the QApplication, and runs it until it quits. Only a screenshot can fail.
Status runWindow(const char *program, const Environment &environment, const WindowRequest &request);

/// The offscreen platform warns of its own limits at every change of layout. This drops those
/// warnings, and passes all others to the message handler that was in place.
void muteOffscreenWarnings();

} // namespace stepwell
