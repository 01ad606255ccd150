// How often each op runs, by the loops, branches and calls around it.
#pragma once

#include "core/analysis/cost/CostRecords.h"
#include "core/analysis/cost/Program.h"

namespace stepwell::cost {

struct Runs {
  /// The functions that run, callers first.
  std::vector<uint32_t> functions;
  /// What was assumed or left out.
  std::vector<std::string> notes;
};

/// Fills in the multiply-accumulates of `cost.ops` and `cost.macsWithin`, for one call of `entry`.
Runs countRuns(const Program &program, uint32_t entry, Cost &cost);

} // namespace stepwell::cost
