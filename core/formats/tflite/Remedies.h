// Why the converter produces an operator, and the settings with which it would not.
#pragma once

#include "core/protocol/Tflite.pb.h"

#include <string>

namespace stepwell {

/// Fills in `why` and `remedies`, for the runtime if there is one, else for any older one.
void advise(proto::TfliteOperator &op, const std::string &runtime);

} // namespace stepwell
