// XLA's passes as steps. Which ones run depends on the module, so they are listed by running them.
#include "core/workspace/XlaPasses.h"

#include "core/base/Text.h"
#include "core/protocol/Engine.pb.h"

namespace stepwell {

const proto::PassInfo *findXlaPass(std::string_view name) {
  static const proto::PassInfo info = [] {
    proto::PassInfo made;
    made.set_name(allXlaPasses);
    made.set_description(
        "One of the passes of XLA's optimizer for the CPU, which run only in XLA's own order");
    made.add_engines(xlaEngine);
    return made;
  }();
  return name.starts_with("xla.") ? &info : nullptr;
}

bool needsTensorflowBetween(const std::string &from, const std::string &to) {
  return (from == xlaEngine || to == xlaEngine) && from != tensorflowEngine &&
         to != tensorflowEngine;
}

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
  auto place = std::ranges::find(pipeline, allXlaPasses, &PassSpec::name);
  if (place == pipeline.end())
    return pipeline;
  // The stand-in itself fails, behind the handoffs that it causes.
  STEPWELL_TRY(steps, workspace.run(from, {pipeline.begin(), place + 1}, cancel));
  if (steps.empty() || steps.back().step->pass.name != allXlaPasses)
    return pipeline;
  STEPWELL_TRY(module, workspace.locate(steps.back().step->parent, cancel));
  proto::Request request;
  request.set_xla_passes(module.module);
  STEPWELL_TRY(listed, module.engine->call(request, cancel));

  PassSpec pass = *place;
  place = pipeline.erase(place);
  for (const std::string &name : split(listed.pipeline(), ',')) {
    pass.name = name;
    if (!name.empty())
      place = pipeline.insert(place, pass) + 1;
  }
  return pipeline;
}

} // namespace stepwell
