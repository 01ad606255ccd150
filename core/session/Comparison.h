// Sets any step of any branch against any other.
#pragma once

#include "core/session/StepFacts.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

/// Runs two pipelines from the import, as far as they have not run yet. The facts are those of the
/// end of `after`, as if it had followed the end of `before`. A pass that fails is an error.
/// `stuck` may be null, or that of another branch.
Result<StepFactsPtr> compareEnds(Workspace &workspace, const Pipeline &before,
                                 const Pipeline &after, const proto::Target *target,
                                 const StuckOpsPtr &stuck, const Cancellation &cancel);

} // namespace stepwell
