// Random inputs that suit their use.
#pragma once

#include "core/base/Limits.h"
#include "core/base/Result.h"
#include "core/evaluate/Ports.h"
#include "core/workspace/Step.h"

namespace stepwell {

struct ValueRange {
  double least = 0, most = 0;
  bool whole = false;
};

/// What suits the input, as the steps up to `last` use it. `wanted` is for floats that index
/// nothing.
ValueRange rangeFor(const proto::Array &input, const StepPtr &last, ValueRange wanted);

/// Uniform values. They depend on the seed and the input's position, and on nothing of the machine.
Status fillRandomly(proto::Array &input, ValueRange range, uint32_t seed, uint32_t position,
                    const Limits &limits);

} // namespace stepwell
