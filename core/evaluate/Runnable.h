// One way to run one step.
#pragma once

#include "core/evaluate/Ports.h"
#include "core/export/Finish.h"

#include <functional>

namespace stepwell {

/// Every byte of it makes a NaN of a float.
inline constexpr uint8_t nanPoison = 0xFF;
/// It makes an ordinary number, so a NaN that is seen with it is the model's own.
inline constexpr uint8_t plainPoison = 0x41;

struct Runnable {
  /// What runs it: "XLA", "plain loops".
  std::string title;
  /// An input's size is -1 where any will do. A runtime may know its outputs only by name.
  Ports ports;
  /// It is code of our making, whose fresh memory is poisoned, and whose failure is the step's.
  bool compiled = false;
  /// Takes the inputs by position, and gives the outputs so. Code may leave out state at the end.
  std::function<Result<std::vector<proto::Array>>(const std::vector<proto::Array> &,
                                                  uint8_t poison)>
      run;
};

Result<Runnable> compileToRun(Workspace &workspace, const StepPtr &step,
                              const FinishOptions &options, const Cancellation &cancel);

/// Whether TensorFlow, XLA or TFLite has a form for all the ops of the step.
bool hasOwnRuntime(const Step &step);
/// `python` is empty for the environment's.
Result<Runnable> exportToRun(Workspace &workspace, const StepPtr &step, const std::string &python,
                             const Cancellation &cancel);

} // namespace stepwell
