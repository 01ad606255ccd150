// Tells what kind of difference a bisection has found.
#pragma once

#include "core/evaluate/Bisection.h"
#include "core/evaluate/Finding.h"

namespace stepwell {

/// What the runs of one validation share.
struct Trials {
  Evaluator &evaluator;
  Bisection &bisection;
  const std::vector<Port> &inputs;
  const Tolerances &tolerances;
};

/// For a step that is wrong after one that is right.
Finding diagnoseStep(const Trials &trials, const std::vector<Port> &wanted, size_t good,
                     size_t bad);

/// For the first step that runs, if it differs from `reference` already.
Finding diagnoseStart(const Trials &trials, const std::vector<Port> &wanted, size_t first,
                      const std::string &reference);

/// Where the NaN or the infinity in the outputs starts. Nothing if that cannot be found out.
std::optional<Finding> traceNonFinite(const Trials &trials, const StepPtr &step);

bool holdsNonFinite(const std::vector<Port> &outputs);

} // namespace stepwell
