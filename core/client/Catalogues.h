// Gathers the passes of Stepwell's own engines and of the user's tools.
#pragma once

#include "core/client/Environment.h"
#include "core/pipeline/PassCatalogue.h"

namespace stepwell {

/// Starts none of Stepwell's own engines. A tool that does not answer has no passes in it, so that
/// it hinders only those who ask for it.
Result<std::shared_ptr<const PassCatalogue>> loadCatalogue(const Environment &environment,
                                                           const Cancellation &cancel);

/// For a name that the catalogue lacks: the nearest ones, or what is wrong with the tool it names.
Error unknownPass(const Environment &environment, const PassCatalogue &catalogue,
                  const std::string &name);

} // namespace stepwell
