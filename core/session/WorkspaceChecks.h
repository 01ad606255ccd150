// What must be asked before a saved workspace runs: whether its passes can be trusted, and whether
// its model is still the same.
#pragma once

#include "core/session/ModelHash.h"
#include "core/session/WorkspaceFile.h"

namespace stepwell {

/// Turns off the passes that may touch files, and gives a sentence that names them, if there are
/// any.
std::string disableUntrustedPasses(Branches &branches);

/// A sentence on a model that is missing or has changed.
std::string describe(ModelState state, const ModelSource &model);

/// For where nobody can be asked: either doubt is an error.
Status checkUnattended(SavedWorkspace saved, const Limits &limits, const Cancellation &cancel = {});

} // namespace stepwell
