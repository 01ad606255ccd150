// The cost of the open model as a whole.
#pragma once

#include "core/analysis/cost/Cost.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

struct ModelCost {
  /// Where it was counted.
  StepPtr step;
  Cost cost;
  /// The cost's own notes, with the choices that were made to get there, or with the reason why
  /// there is no way on from the import.
  Notes notes{cost.notes.begin(), cost.notes.end()};
};

/// The cost at the import. Where that is not exact, the preset's first steps pin and infer shapes,
/// and it is the cost at the earliest of those that knows the most.
ModelCost costOfModel(Workspace &workspace, const Cancellation &cancel = {});

} // namespace stepwell
