// What each op of a step computes on the inputs of a validation, for the graph and the inspector.
#pragma once

#include "core/evaluate/ValidateOptions.h"
#include "core/workspace/WeightSummary.h"

#include <map>

namespace stepwell {

struct OpFigure {
  /// "1x8 f32". Of an op with several results, the figures are of the one that is furthest off.
  std::string type;
  WeightSummary summary;
  size_t nans = 0;
  /// Against the value that it stands for at the model's first step, if there is one.
  struct Difference {
    /// Infinite if one side has a NaN or an infinity that the other lacks.
    double relativeL2 = 0;
    double largest = 0;
    size_t mismatches = 0;
  };
  std::optional<Difference> difference;
};

/// By op. One that has no value of its own at run time is left out.
using OpFigures = std::map<uint32_t, OpFigure>;

Result<OpFigures> measureOps(Workspace &workspace, const StepPtr &step,
                             const ValidateOptions &options, const Cancellation &cancel = {});

} // namespace stepwell
