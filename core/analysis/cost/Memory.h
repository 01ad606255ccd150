// The bytes of a program's weights, and of the activations that are alive at each op.
#pragma once

#include "core/analysis/cost/CostRecords.h"
#include "core/analysis/cost/Program.h"

namespace stepwell::cost {

/// Fills in the ops' weights and activations. `functions` has callers before their callees, and
/// the entry first.
void countMemory(const Program &program, const std::vector<uint32_t> &functions,
                 std::vector<OpCost> &ops);

} // namespace stepwell::cost
