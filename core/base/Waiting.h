// Waits for a child process in a way that can be stopped. Its users link Qt.
#pragma once

#include "core/base/Result.h"

#include <QProcess>

#include <functional>

namespace stepwell {

/// Blocks until the process ends. `mayGoOn` is asked every few milliseconds; its first error kills
/// the process, and is the result.
inline Status waitFor(QProcess &process, const std::function<Status()> &mayGoOn) {
  constexpr int pollMs = 20;
  while (process.state() != QProcess::NotRunning) {
    if (Status verdict = mayGoOn(); !verdict) {
      process.kill();
      process.waitForFinished(-1);
      return verdict;
    }
    process.waitForFinished(pollMs);
  }
  return Done{};
}

} // namespace stepwell
