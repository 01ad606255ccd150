// XLA's passes as steps. Which ones run depends on the module, so they are listed by running them.
#pragma once

#include "core/workspace/Workspace.h"

namespace stepwell {

/// Says why a step of XLA's HLO cannot become MLIR, if it cannot. Any other step passes.
Status requireConvertible(Workspace &workspace, const StepPtr &step,
                          const Cancellation &cancel = {});

/// Replaces `allXlaPasses` by the passes. It stays if a step in front of it fails.
Result<Pipeline> expandXlaPasses(Workspace &workspace, const StepPtr &from, Pipeline pipeline,
                                 const Cancellation &cancel);

} // namespace stepwell
