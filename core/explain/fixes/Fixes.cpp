// Finds pipelines that reach the target where the user's did not.
#include "core/explain/fixes/Fixes.h"

#include "core/explain/fixes/Trials.h"
#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"
#include "core/pipeline/Presets.h"
#include "core/plan/InputSteps.h"
#include "core/plan/Planner.h"

namespace stepwell {
namespace {

struct Strategy {
  std::optional<Fix> (*find)(Trials &, const Diagnosis &);
  /// The most that it may take of the time allowed.
  double share;
  /// It is skipped once this many fixes are found.
  size_t enough;
};

constexpr std::array<Strategy, 8> strategies{{
    {restorePreset, 0.5, 1},
    {changeInPlace, 0.2, 1},
    {placeRemovers, 0.2, 1},
    {fillFromPreset, 0.7, 1},
    {usePreset, 1, 2},
    {cutGraph, 1, 1},
    {insertEnabler, 0.3, 1},
    {dropFailingPass, 1, 1},
}};

bool failedAtGuard(const Step &last) {
  return !last.succeeded() && hasRole(last.pass.name, proto::Role::GUARD);
}

} // namespace

Result<std::vector<Fix>> findFixes(Workspace &workspace, const Outcome &outcome,
                                   const Diagnosis &diagnosis, double seconds,
                                   const Cancellation &cancel,
                                   const std::function<void(const Fix &)> &onFix) {
  std::vector<Fix> fixes;
  if (outcome.failedInDump() || outcome.last()->summary.text_only())
    return fixes;
  // A fix keeps the dumped steps as they are.
  if (const auto dumped = static_cast<ptrdiff_t>(dumpedCount(outcome.pipeline)); dumped > 0) {
    STEPWELL_CHECK(
        findFixes(workspace, outcome.pastDump(), diagnosis, seconds, cancel, [&](Fix fix) {
          fix.pipeline.insert(fix.pipeline.begin(), outcome.pipeline.begin(),
                              outcome.pipeline.begin() + dumped);
          if (onFix)
            onFix(fix);
          fixes.push_back(std::move(fix));
        }));
    return fixes;
  }
  auto offer = [&](const std::optional<Fix> &fix) {
    auto same = [&](const Fix &other) { return toText(other.pipeline) == toText(fix->pipeline); };
    if (!fix || std::ranges::any_of(fixes, same))
      return;
    fixes.push_back(*fix);
    if (onFix)
      onFix(*fix);
  };
  if (diagnosis.causes.empty())
    return fixes;
  STEPWELL_CHECK(workspace.catalogue(cancel));
  const Cancellation limit = cancel.within(seconds);
  const bool mustCut =
      failedAtGuard(*outcome.last()) || std::ranges::any_of(diagnosis.causes, hasNoLowering);
  {
    Trials trials(workspace, outcome, limit);
    for (auto find : {fixBatch, allowTensorFlowOps})
      offer(isTflite(outcome.target) ? find(trials, diagnosis) : std::nullopt);
    const bool converts = !fixes.empty();
    for (const Strategy &strategy : strategies)
      if (!converts && fixes.size() < strategy.enough && (!mustCut || strategy.find == cutGraph)) {
        trials.cancel = limit.within(seconds * strategy.share);
        offer(strategy.find(trials, diagnosis));
      }
  }
  const bool searched = std::ranges::count(diagnosis.causes, "no-lowering", &Cause::kind) > 0;
  if (fixes.empty() && outcome.target && !mustCut && !searched)
    if (Result<std::optional<Fix>> route = findRoute(workspace, outcome, seconds, limit))
      offer(*route);
  if (cancel.cancelled())
    return cancelledError();
  return fixes;
}

std::vector<std::string> argumentsFor(Workspace &workspace, const Pipeline &pipeline,
                                      const proto::Target *target) {
  if (std::ranges::any_of(pipeline,
                          [](const Entry &entry) { return entry.enabled && entry.edit(); }))
    return {};
  if (const auto dumped = static_cast<ptrdiff_t>(dumpedCount(pipeline)); dumped > 0) {
    std::vector<std::string> arguments =
        argumentsFor(workspace, {pipeline.begin() + dumped, pipeline.end()}, target);
    arguments[0] = "--pipeline";
    arguments[1] = toText(Pipeline(pipeline.begin() + dumped, pipeline.end()));
    arguments.insert(arguments.begin(), {"--from", std::to_string(dumped)});
    return arguments;
  }
  const proto::ImportOptions &options = workspace.model()->options;
  // --input brings its own step.
  const bool pinned =
      !pipeline.empty() && toText(pipeline[0]) == toText(planGivenShapes(*workspace.model()));
  std::vector<std::string> arguments{
      "--pipeline", toText(Pipeline(pipeline.begin() + (pinned ? 1 : 0), pipeline.end()))};
  if (Result<const proto::Preset *> preset = target ? presetFor(*target) : Error{})
    if (Result<Plan> plan = planPreset(workspace, **preset, workspace.model()->root);
        plan && toText(plan->pipeline) == toText(pipeline))
      arguments = {"--preset", (*preset)->name()};
  auto add = [&](const char *option, const std::string &value) {
    if (!value.empty())
      arguments.insert(arguments.end(), {option, value});
  };
  add("--target", target ? target->name() : "");
  for (const Tool &tool : workspace.environment().tools->all())
    add("--tool", tool.saved ? "" : tool.text());
  if (options.has_tags())
    arguments.insert(arguments.end(), {"--tags", tagsText(options.tags())});
  add("--signature", options.signature());
  for (const proto::TensorInfo &input : options.inputs())
    add("--input", input.name() + (input.ranked() ? "=" + shapeText(input) : ""));
  for (const std::string &output : options.outputs())
    add("--output", output);
  for (const std::string &output : options.control_outputs())
    add("--control-output", output);
  return arguments;
}

} // namespace stepwell
