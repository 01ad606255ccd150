// The list of all that a run reads.
#pragma once

#include "core/base/InputFiles.h"
#include "core/client/Environment.h"
#include "core/formats/ModelSource.h"

namespace stepwell {

/// The files of the model, the preset if that names a file, and the user's own tools.
/// Either may be empty.
InputFiles runInputs(const ModelSource &model, const std::string &preset,
                     const Environment &environment);

} // namespace stepwell
