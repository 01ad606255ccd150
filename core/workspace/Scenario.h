// Passes to run from a step, and what they should reach: the thing that is exported or reduced.
#pragma once

#include "core/protocol/Presets.pb.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

struct Scenario {
  StepPtr from;
  Pipeline pipeline;
  /// What counts as legal at the end; null if the passes aim at nothing.
  const proto::Target *target = nullptr;
};

/// One pass that was run, with the module that it got. The import and a handoff give no passes,
/// and their own module.
inline Scenario scenarioOf(const StepPtr &step) {
  if (step->kind != StepKind::Pass)
    return {step->succeeded() ? step : step->parent, {}};
  return {step->parent,
          {step->isDumped() ? Entry(DumpedStep{step->dumpNumber, step->pass.name}) : step->pass}};
}

} // namespace stepwell
