// Pipelines that start with the steps of a dump, and may go on with passes.
#include "core/workspace/DumpPlans.h"

#include "core/workspace/PassResolver.h"
#include "core/workspace/PresetFile.h"
#include "core/workspace/Presets.h"
#include "core/workspace/SideEffects.h"

#include <format>

namespace stepwell {
namespace {

Result<StepPtr> lastOf(Workspace &workspace, const StepPtr &from, const Pipeline &entries,
                       const Cancellation &cancel) {
  STEPWELL_TRY(steps, workspace.run(from, entries, cancel));
  if (!steps.empty() && !steps.back().step->succeeded())
    return Error{std::format("The dump's last pass, {}, failed. Branch off the step before it.",
                             steps.back().step->pass.name)};
  return steps.empty() ? from : steps.back().step;
}

Result<Plan> planBranch(Workspace &workspace, const PlanRequest &request, const Pipeline &entries,
                        const Cancellation &cancel) {
  STEPWELL_TRY(from, lastOf(workspace, workspace.model()->root, entries, cancel));
  if (request.pipeline || namesPresetFile(request.preset))
    return planRequest(workspace, request, cancel);
  STEPWELL_TRY(target, findTarget(request.target.empty() ? "llvm" : request.target));
  STEPWELL_TRY(preset, request.preset.empty() ? presetFor(*target) : findPreset(request.preset));
  STEPWELL_TRY(plan, planPreset(workspace, *preset, from, cancel));
  plan.target = request.target.empty() ? plan.target : target;
  return plan;
}

} // namespace

Pipeline entriesOf(const OpenDump &dump) {
  Pipeline entries;
  for (size_t number = 1; number < dump.module->steps.size(); ++number) {
    const DumpStep &step = dump.module->steps[number];
    entries.push_back(
        dumpEntry(number, step.name, step.stage.empty() ? "Dump" : step.stage, step.account));
  }
  return entries;
}

Result<Plan> planFrom(Workspace &workspace, const PlanRequest &request, std::optional<size_t> from,
                      const Cancellation &cancel) {
  if (!from)
    return planRequest(workspace, request, cancel);
  const OpenDump *dump = asDump(*workspace.model());
  if (dump == nullptr)
    return Error{"--from is for a dump. A model's passes always start at its import."};
  Pipeline entries = entriesOf(*dump);
  if (*from > entries.size())
    return Error{std::format("--from takes a step from 0 to {}, as `stepwell inspect` lists them.",
                             entries.size())};
  entries.resize(*from);
  if (!request.pipeline && request.preset.empty() && request.target.empty())
    return Plan{.pipeline = std::move(entries)};
  STEPWELL_TRY(plan, planBranch(workspace, request, entries, cancel));
  plan.pipeline.insert(plan.pipeline.begin(), entries.begin(), entries.end());
  return plan;
}

Result<Scenario> pastDump(Workspace &workspace, const Scenario &scenario,
                          const Cancellation &cancel) {
  const auto own = std::ranges::find_if_not(scenario.pipeline,
                                            [](const PassSpec &pass) { return isDumped(pass); });
  Pipeline entries(scenario.pipeline.begin(), own);
  Pipeline passes(own, scenario.pipeline.end());
  if (passes.empty() && !entries.empty()) {
    const PassSpec last{.name = entries.back().name};
    entries.pop_back();
    Result<Pipeline> real = resolvePasses(workspace, {last}, cancel);
    if (!real || std::ranges::any_of(*real, mayTouchFiles))
      return Error{std::format("The dump's step {} is no pass that Stepwell can run again. Branch "
                               "off a step with passes of your own, or export its module.",
                               last.name)};
    passes = std::move(*real);
  }
  STEPWELL_TRY(from, lastOf(workspace, scenario.from, entries, cancel));
  return Scenario{from, std::move(passes), scenario.target};
}

} // namespace stepwell
