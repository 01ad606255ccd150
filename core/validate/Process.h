// Runs a program that reads and writes .npy files.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Result.h"

#include <string>
#include <vector>

namespace stepwell {

struct Ended {
  /// -1 if it did not start, or was ended by a signal.
  int code = -1;
  bool started = false;
  /// Its standard output, and the last line of its standard error.
  std::string output, complaint;
};

/// The one error is a cancellation, which kills the process.
Result<Ended> runProcess(const std::string &program, const std::vector<std::string> &arguments,
                         const Cancellation &cancel);

/// Runs a program that Stepwell has made, for which any failure is an error.
Status runCompiled(const std::string &program, const std::vector<std::string> &arguments,
                   const Cancellation &cancel);

} // namespace stepwell
