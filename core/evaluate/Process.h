// Runs a program that reads and writes .npy files.
#pragma once

#include "core/workspace/Workspace.h"

#include <filesystem>
#include <string>
#include <vector>

namespace stepwell {

/// Beside those of Stepwell itself.
using Variables = std::map<std::string, std::string>;

struct Ended {
  /// -1 if it did not start, or was ended by a signal.
  int code = -1;
  bool started = false;
  /// Its standard output, and the last line of its standard error.
  std::string output, complaint;
};

/// The errors are a cancellation and the limit task-time. The process, and any that it starts, ends
/// with this call or with Stepwell. `title` starts a sentence: "ONNX Runtime".
Result<Ended> runProcess(std::string_view title, const std::string &program,
                         const std::vector<std::string> &arguments, const Limits &limits,
                         const Cancellation &cancel, const Variables &variables = {});

/// Makes the step's executable in a scratch folder, and returns its path.
Result<std::string> compileInto(const std::filesystem::path &folder, Workspace &workspace,
                                const StepPtr &step, const Cancellation &cancel);

/// Runs a program that Stepwell has made, for which any failure is an error.
Status runCompiled(const std::string &program, const std::vector<std::string> &arguments,
                   const Limits &limits, const Cancellation &cancel,
                   const Variables &variables = {});

} // namespace stepwell
