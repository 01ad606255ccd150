// Tells which of a program's integer outputs stand for real numbers.
#pragma once

#include "core/workspace/Step.h"

#include <set>
#include <string>

namespace stepwell {

/// The names of the outputs that are quantized in one of the steps up to `last`: by their type, or
/// in ONNX, whose types do not say, by the operator that makes them.
std::set<std::string> quantizedOutputs(const StepPtr &last);

} // namespace stepwell
