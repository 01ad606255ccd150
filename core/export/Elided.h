// Tells a module that was printed without its large constants, and so cannot become a program.
#pragma once

#include "core/base/Result.h"
#include "core/workspace/Step.h"

namespace stepwell {

/// Refuses a step, in MLIR or HLO, if it or one before it lacks the value of a constant. The error
/// is the input's fault, and says how to print the module whole.
Status requireConstants(const Step &step);

/// Whether the step looks whole although one before it lacks a constant. A pass takes two elided
/// constants for equal, and so may fold both away. A file of such a step needs a mark of its own.
bool hidesElidedConstants(const Step &step);

} // namespace stepwell
