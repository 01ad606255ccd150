// Which of the model's layers the costs and the measured times belong to.
#pragma once

#include "core/analysis/cost/CostRecords.h"
#include "core/analysis/cost/LayerTimes.h"
#include "core/analysis/cost/Program.h"

namespace stepwell::cost {

/// A time goes to the costliest op of its node, or if this step has none, of its layer.
void chargeTimes(const Program &program, const LayerTimes &times, Cost &cost);

/// Adds `cost.ops` up into `cost.layers` and `cost.total`.
void gatherLayers(const Program &program, Cost &cost);

} // namespace stepwell::cost
