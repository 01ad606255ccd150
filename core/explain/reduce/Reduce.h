// Shrinks a failing scenario for as long as it fails in the same way.
#pragma once

#include "core/base/OutputFiles.h"
#include "core/evaluate/ValidateOptions.h"
#include "core/protocol/Array.pb.h"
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
  /// The inputs and the tolerances by which a wrong result is shown.
  ValidateOptions numbers{};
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
  /// For a wrong result, the inputs that show it.
  std::vector<proto::Array> inputs{};
};

/// Adds the inputs beside the reproducer at `path`, and a note that says how to use them.
Status addInputFiles(Reduced &reduced, const std::string &path, OutputFiles &outputs);

/// Blocks. A failure is a pass that fails, a crash, ops left that the target forbids, or a pass
/// that changes the result; a scenario without one is an error. Trials run in disposable engines,
/// and the result is confirmed in fresh ones. `onProgress` is called on this thread, before each
/// trial.
Result<Reduced> reduce(Workspace &workspace, const Scenario &scenario,
                       const ReduceOptions &options = {}, const Cancellation &cancel = {},
                       const std::function<void(const ReduceProgress &)> &onProgress = {});

} // namespace stepwell
