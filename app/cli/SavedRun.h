// Lets a command take a saved workspace in place of a model.
#pragma once

#include "app/cli/Arguments.h"

namespace stepwell {

/// If the arguments name a workspace, fills in its model, its import options and the pipeline of
/// its branch. Options that the user gave take the place of the saved ones.
Status takeSavedWorkspace(Arguments &arguments);

} // namespace stepwell
