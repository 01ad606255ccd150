// Pipelines that start with the steps of a dump, and may go on with passes.
#include "core/plan/DumpPlans.h"

#include "core/pipeline/PresetFile.h"
#include "core/pipeline/Presets.h"
#include "core/pipeline/SideEffects.h"
#include "core/plan/PassResolver.h"

#include <format>
#include <ranges>

namespace stepwell {
namespace {

Result<StepPtr> lastOf(Workspace &workspace, const StepPtr &from, const Pipeline &entries,
                       const Cancellation &cancel) {
  STEPWELL_TRY(steps, workspace.run(from, entries, cancel));
  const StepPtr &last = steps.empty() ? from : steps.back().step;
  if (last->succeeded())
    return last;
  if (last->isDumped())
    return Error{std::format("The dump's last pass, {}, failed. Branch off the step before it.",
                             last->pass.name)};
  return Error{
      std::format("The pipeline does not get past its edits of the IR, since the step {} {}. {}",
                  last->pass.name, toText(last->status), firstError(*last))};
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
  if (request.empty())
    return Plan{.pipeline = std::move(entries)};
  STEPWELL_TRY(plan, planBranch(workspace, request, entries, cancel));
  plan.pipeline.insert(plan.pipeline.begin(), entries.begin(), entries.end());
  return plan;
}

Result<Scenario> withPassesOnly(Workspace &workspace, const Scenario &scenario,
                                const Cancellation &cancel) {
  const auto own =
      std::ranges::find_if(scenario.pipeline | std::views::reverse, [](const Entry &entry) {
        return entry.enabled && !entry.pass();
      }).base();
  Pipeline entries(scenario.pipeline.begin(), own);
  Pipeline passes(own, scenario.pipeline.end());
  std::erase_if(passes, [](const Entry &entry) { return !entry.pass(); });
  if (passes.empty() && !entries.empty() && entries.back().dumped()) {
    const PassSpec last{.name = entries.back().name()};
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
