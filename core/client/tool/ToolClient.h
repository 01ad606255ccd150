// Reaches a user's own opt program as an engine.
#pragma once

#include "core/client/EngineClient.h"
#include "core/client/tool/Tools.h"
#include "core/pipeline/PassCatalogue.h"

#include <map>

namespace stepwell {

/// The engine counts as dead once the tool is removed or replaced.
Result<std::shared_ptr<EngineClient>> startToolEngine(const Tool &tool);

/// The program's passes and dialects, or why it is no opt program. Each build is asked once.
Result<proto::Catalogue> describeTool(const Tool &tool, const Cancellation &cancel = {});

/// Adds the registered tools that answer. One that does not is left out, so that it hinders only
/// those who ask for it.
Status addToolCatalogues(std::map<std::string, proto::Catalogue> &catalogues,
                         const Cancellation &cancel);

/// The error for a pass or a step that needs this tool, which is not registered.
Error toolIsMissing(const std::string &name);

/// For a name that the catalogue lacks: the nearest ones, or what is wrong with the tool it names.
Error unknownPass(const PassCatalogue &catalogue, const std::string &name);

} // namespace stepwell
