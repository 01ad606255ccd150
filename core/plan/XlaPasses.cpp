// XLA's passes as steps. Which ones run depends on the module, so they are listed by running them.
#include "core/plan/XlaPasses.h"

#include "core/base/Text.h"

namespace stepwell {

Status requireConvertible(Workspace &workspace, const StepPtr &step, const Cancellation &cancel) {
  if (step->engine != xlaEngine)
    return Done{};
  STEPWELL_TRY(converted, workspace.handOver(step, tensorflowEngine, cancel));
  if (!converted->succeeded())
    return Error{firstError(*converted)};
  return Done{};
}

Result<Pipeline> expandXlaPasses(Workspace &workspace, const StepPtr &from, Pipeline pipeline,
                                 const Cancellation &cancel) {
  auto place = std::ranges::find(pipeline, allXlaPasses, &Entry::name);
  if (place == pipeline.end())
    return pipeline;
  // The stand-in itself fails, behind the handoffs that it causes.
  STEPWELL_TRY(steps, workspace.run(from, {pipeline.begin(), place + 1}, cancel));
  if (steps.empty() || steps.back().step->pass.name != allXlaPasses)
    return pipeline;
  STEPWELL_TRY(module, workspace.locate(steps.back().step->parent, cancel));
  STEPWELL_TRY(listed, module.engine->xlaPasses(module.module, cancel));

  Entry entry = *place;
  place = pipeline.erase(place);
  for (const std::string &name : split(listed, ',')) {
    entry.pass()->name = name;
    if (!name.empty())
      place = pipeline.insert(place, entry) + 1;
  }
  return pipeline;
}

} // namespace stepwell
