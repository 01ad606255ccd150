// Compiles a step with its layers marked, and times them on random inputs.
#pragma once

#include "core/analysis/cost/LayerTimes.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

/// The step must have reached the llvm target. The program runs on all CPUs, for about a second if
/// it is quick.
Result<LayerTimes> measureLayers(Workspace &workspace, const StepPtr &step,
                                 const Cancellation &cancel = {});

} // namespace stepwell
