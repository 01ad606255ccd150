// The list of all that a run reads.
#pragma once

#include "core/base/InputFiles.h"

namespace stepwell {

/// The files of the model at `model`, the preset if that names a file, and the user's own tools.
/// Either name may be empty.
InputFiles runInputs(const std::string &model, const std::string &preset);

} // namespace stepwell
