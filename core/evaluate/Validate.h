// Compiles a step, runs the program once, and compares its outputs with a reference.
#pragma once

#include "core/evaluate/Agreement.h"
#include "core/evaluate/ValidateOptions.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

struct Validation {
  /// Without its notes, which each face words.
  proto::ValidationReport report;
  Notes notes;
  /// By output, for a plot. Empty for one without a reference.
  std::vector<std::vector<ErrorPoint>> errors;
};

/// The step must have reached the llvm target. Outputs that differ are no error: the report says
/// so.
Result<Validation> validate(Workspace &workspace, const StepPtr &step,
                            const ValidateOptions &options, const Cancellation &cancel = {});

} // namespace stepwell
