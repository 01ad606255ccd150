// Checks passes against the catalogue and makes them ready to run.
#pragma once

#include "core/workspace/Workspace.h"

namespace stepwell {

/// Takes only passes. Expands named pipelines and nests each pass under its anchor. An unknown pass
/// or option is an error that gives the nearest real ones, and a retired one an error that gives
/// its successor.
Result<Pipeline> resolvePasses(Workspace &workspace, const Pipeline &passes,
                               const Cancellation &cancel);

} // namespace stepwell
