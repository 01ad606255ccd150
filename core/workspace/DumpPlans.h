// Pipelines that start with the steps of a dump, and may go on with passes.
#pragma once

#include "core/workspace/OpenDump.h"
#include "core/workspace/Planner.h"
#include "core/workspace/Scenario.h"

namespace stepwell {

/// The entries of all its steps after the first.
Pipeline entriesOf(const OpenDump &dump);

/// planRequest, with the passes branching off step `from` of the open dump. If the request names
/// none, the plan ends at that step.
Result<Plan> planFrom(Workspace &workspace, const PlanRequest &request, std::optional<size_t> from,
                      const Cancellation &cancel = {});

/// The same passes as a scenario that has no steps of a dump: it starts after them. If they are all
/// that it has, the last is run for real.
Result<Scenario> pastDump(Workspace &workspace, const Scenario &scenario,
                          const Cancellation &cancel = {});

} // namespace stepwell
