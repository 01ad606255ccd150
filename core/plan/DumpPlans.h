// Pipelines that start with the steps of a dump, and may go on with passes.
#pragma once

#include "core/plan/Planner.h"
#include "core/workspace/OpenDump.h"
#include "core/workspace/Scenario.h"

namespace stepwell {

/// planRequest, with the passes branching off step `from` of the open dump. If the request names
/// none, the plan ends at that step.
Result<Plan> planFrom(Workspace &workspace, const PlanRequest &request, std::optional<size_t> from,
                      const Cancellation &cancel = {});

/// The scenario from behind its last edit or dumped step on, so that it has only passes. If it ends
/// in a dumped step, that step's pass is run for real.
Result<Scenario> withPassesOnly(Workspace &workspace, const Scenario &scenario,
                                const Cancellation &cancel = {});

} // namespace stepwell
