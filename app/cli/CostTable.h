// How the command line reports cost.
#pragma once

#include "core/plan/ModelCost.h"
#include "core/protocol/Cost.pb.h"

#include <iosfwd>

namespace stepwell {

proto::CostReport reportCost(const ModelCost &counted);
/// The totals, and the costliest layers, or with `allLayers` every layer in order.
void printCost(std::ostream &stream, const ModelCost &counted, bool allLayers);

} // namespace stepwell
