// Checks passes against the catalogue and makes them ready to run.
#pragma once

#include "core/workspace/Workspace.h"

namespace stepwell {

/// For a name that the catalogue lacks: the nearest ones, or what is wrong with the tool it names.
Error unknownPass(const PassCatalogue &catalogue, const std::string &name);

/// Expands named pipelines and nests each pass under its anchor. An unknown pass or option is an
/// error that gives the nearest real ones, and a retired one an error that gives its successor.
Result<Pipeline> resolvePasses(Workspace &workspace, const Pipeline &passes,
                               const Cancellation &cancel);

} // namespace stepwell
