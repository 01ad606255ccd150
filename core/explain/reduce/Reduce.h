// Shrinks a failing scenario for as long as it fails in the same way.
#pragma once

#include "core/workspace/Scenario.h"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

struct ReduceOptions {
  /// Where ops are left that the target forbids, the name of the one to keep. Empty for the most
  /// frequent. It has no effect if a pass fails or crashes.
  std::string op;
  /// When the time is up, the smallest scenario so far is the result.
  double seconds = 120;
  /// Whether the weights that the failure needs may stay. If not, needing one is an error. Small
  /// constants may always stay.
  bool withWeights = false;
};

struct ReduceProgress {
  std::string_view reduction; ///< What is being shrunk: "functions". The text is static.
  size_t trials = 0;
  /// The size of the smallest scenario so far.
  size_t ops = 0;
  size_t passes = 0;
};

struct Reduced {
  /// Ready for exportReproducer. It starts at a step of the workspace that holds the reduced IR.
  Scenario scenario;
  /// One sentence on the failure that was kept.
  std::string failure;
  size_t trials = 0;
  /// What the user should know: that time ran out, or that the failure needs some constants.
  std::vector<std::string> notes;
};

/// Blocks. A failure is a pass that fails, a crash, or ops left that the target forbids; a scenario
/// without one is an error. Trials run in disposable engines, and the result is confirmed in fresh
/// ones. `onProgress` is called on this thread, before each trial.
Result<Reduced> reduce(Workspace &workspace, const Scenario &scenario,
                       const ReduceOptions &options = {}, const Cancellation &cancel = {},
                       const std::function<void(const ReduceProgress &)> &onProgress = {});

} // namespace stepwell
