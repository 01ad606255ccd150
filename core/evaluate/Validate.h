// Runs the end of a pipeline, compares its outputs with a reference, and finds out why they differ.
#pragma once

#include "core/evaluate/Agreement.h"
#include "core/evaluate/ValidateOptions.h"
#include "core/ir/Ops.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

struct Validation {
  /// Without its notes, which each face words.
  proto::ValidationReport report;
  Notes notes;
  /// By output, for a plot. Empty for one without a reference.
  std::vector<std::vector<ErrorPoint>> errors;
  /// Those of the report's `first_wrong`. They are null and noIndex where it names none.
  StepPtr wrongStep;
  uint32_t wrongOp = noIndex;
  /// Set if a pass is wrong: the last step that is right.
  StepPtr lastRight;
};

/// Each is called on the thread of the validation, and may be empty.
struct ValidationProgress {
  std::function<void(size_t step, const std::string &pass)> starting{};
  std::function<void(const proto::StepCheck &)> checked{};
};

/// `last` must have succeeded. Outputs that differ are no error: the report says so. Steps run in a
/// sandbox, so the workspace gets no new ones.
Result<Validation> validate(Workspace &workspace, const StepPtr &last,
                            const ValidateOptions &options, const Cancellation &cancel = {},
                            const ValidationProgress &progress = {});

} // namespace stepwell
