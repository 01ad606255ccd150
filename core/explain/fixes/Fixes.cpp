// Finds pipelines that reach the target where the user's did not.
#include "core/explain/fixes/Fixes.h"

#include "core/explain/causes/WholeRun.h"
#include "core/explain/fixes/Checks.h"
#include "core/explain/fixes/Trials.h"
#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"
#include "core/pipeline/Presets.h"
#include "core/plan/InputSteps.h"
#include "core/plan/Planner.h"
#include "core/protocol/TransformScripts.h"

#include <format>

namespace stepwell {
namespace {

struct Strategy {
  std::optional<Fix> (*find)(Trials &, const Diagnosis &);
  /// The most that it may take of the time allowed.
  double share;
  /// It is skipped once this many fixes are found.
  size_t enough;
};

bool isOwn(const Entry &entry) { return hasRole(entry.name(), proto::Role::OWN); }

/// The first is the one that the causes point to.
std::vector<Strategy> strategiesFor(const Outcome &outcome, const Diagnosis &diagnosis) {
  const Step &last = *outcome.last();
  const Cause &cause = diagnosis.causes.front();
  if (isTflite(outcome.target) && !last.succeeded())
    return {{followLeads, 1, 1},   {fixBatch, 1, 1},       {allowTensorFlowOps, 1, 2},
            {restorePreset, 1, 1}, {fillFromPreset, 1, 1}, {cutGraph, 1, 1}};
  auto needsCut = [&](const Cause &each) {
    return hasNoLowering(each) && !(each.kind == "lookup-table" && isTflite(outcome.target));
  };
  if ((!last.succeeded() && hasRole(last.pass.name, proto::Role::GUARD)) ||
      std::ranges::any_of(diagnosis.causes, needsCut))
    return {{cutGraph, 1, 1}};
  std::vector<Strategy> strategies{{fillFromPreset, 0.7, 1},
                                   {usePreset, 1, cause.lead ? 1U : 2U},
                                   {cutGraph, 1, 1},
                                   {extendRoute, 1, 1}};
  const bool hasLead =
      cause.lead || (cause.kind == "missing-stages" && holds(last.summary, "func") &&
                     std::ranges::none_of(outcome.pipeline, isOwn));
  strategies.insert(strategies.begin() + (hasLead ? 0 : 1), {followLeads, 0.5, 1});
  if (std::ranges::any_of(outcome.pipeline, isOwn))
    strategies.insert(strategies.begin(), {restorePreset, 1, 1});
  return strategies;
}

/// Lower is better.
auto rankOf(const Fix &fix, const Pipeline &own) {
  size_t changes = 0;
  bool ours = false, cuts = false;
  for (const Entry &entry : fix.pipeline)
    if (std::ranges::count(own, entry.action, &Entry::action) == 0) {
      ++changes;
      ours = ours || (isOwn(entry) && entry.name() != transformPass && !pinsShapes(entry));
      cuts = cuts || entry.name() == "stepwell-cut";
    }
  return std::tuple(cuts, fix.target != nullptr, ours, changes);
}

/// Adds the fix with its checks, unless it is there already, computes nothing or gives other
/// numbers.
bool addChecked(Trials &trials, Fix fix, FixSearch &search, const Cancellation &cancel) {
  trials.cancel = cancel;
  std::optional<Outcome> run = trials.attempt(fix.pipeline);
  if (!run || run->lostComputation() ||
      std::ranges::count(search.fixes, toText(fix.pipeline),
                         [](const Fix &other) { return toText(other.pipeline); }) > 0)
    return false;
  run->target = fix.target ? fix.target : run->target;
  // A route is chosen only by the ops that it leaves, and may have to do this, as one to C does.
  if (losesModel(*run, trials.outcome))
    fix.caveat += std::string(fix.caveat.empty() ? "" : " ") +
                  "The function returns fewer results than the model: an added pass drops an "
                  "output, or turns it into an argument.";
  fix.checked = checkFix(*trials.sandbox, fix, *run, trials.outcome, cancel);
  if (fix.checked.back().result == Check::Result::Differs) {
    search.rejected.emplace_back(std::format("\"{}\" lowers the model, but is no fix: it gives "
                                             "other numbers. To find the pass at fault, "
                                             "validate this pipeline: {}",
                                             fix.title, toText(fix.pipeline)));
    return false;
  }
  search.fixes.push_back(std::move(fix));
  return true;
}

} // namespace

Result<FixSearch> findFixes(Workspace &workspace, const Outcome &outcome,
                            const Diagnosis &diagnosis, double seconds, const Cancellation &cancel,
                            const std::function<void(const Fix &)> &onFix) {
  FixSearch search;
  if (diagnosis.causes.empty() || explainWholeRun(outcome))
    return search;
  // A fix keeps the dumped steps as they are.
  if (const auto dumped = static_cast<ptrdiff_t>(dumpedCount(outcome.pipeline)); dumped > 0) {
    auto whole = [&](Fix fix) {
      fix.pipeline.insert(fix.pipeline.begin(), outcome.pipeline.begin(),
                          outcome.pipeline.begin() + dumped);
      return fix;
    };
    STEPWELL_TRY(found, findFixes(workspace, outcome.pastDump(), diagnosis, seconds, cancel,
                                  [&](const Fix &fix) {
                                    if (onFix)
                                      onFix(whole(fix));
                                  }));
    std::ranges::transform(found.fixes, found.fixes.begin(), whole);
    return found;
  }
  STEPWELL_CHECK(workspace.catalogue(cancel));
  // Until one fix is found, the first two strategies are as good as unlimited.
  constexpr double grace = 8;
  const Cancellation limit = cancel.within(seconds), longest = cancel.within(grace * seconds);
  Trials trials(workspace, outcome, limit);
  size_t turn = 0;
  for (const Strategy &strategy : strategiesFor(outcome, diagnosis)) {
    if (search.fixes.size() >= strategy.enough)
      continue;
    trials.cancel =
        turn++ < 2 && search.fixes.empty() ? longest : limit.within(seconds * strategy.share);
    const std::optional<Fix> fix =
        trials.expired() ? std::nullopt : strategy.find(trials, diagnosis);
    search.timedOut = search.timedOut || (!fix && trials.expired());
    if (fix && addChecked(trials, *fix, search, cancel) && onFix)
      onFix(search.fixes.back());
  }
  if (cancel.cancelled())
    return cancelledError();
  std::ranges::stable_sort(search.fixes, {},
                           [&](const Fix &fix) { return rankOf(fix, outcome.pipeline); });
  return search;
}

Result<FixSearch> findRoute(Workspace &workspace, const Outcome &outcome, double seconds,
                            const Cancellation &cancel,
                            const std::function<void(const std::string &)> &onProgress) {
  if (!outcome.target)
    return Error{"A route needs somewhere to go. Choose a target."};
  STEPWELL_CHECK(workspace.catalogue(cancel));
  Trials trials(workspace, outcome, cancel.within(seconds));
  trials.mayDropPasses = true;
  FixSearch search;
  if (const std::optional<Fix> route = searchRoute(trials, onProgress))
    addChecked(trials, *route, search, cancel);
  else
    search.timedOut = trials.expired();
  if (cancel.cancelled())
    return cancelledError();
  return search;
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
    add("--input", input.name() + (input.ranked() ? "=" + shapeText(input) : "") +
                       (input.type().empty() ? "" : ":" + input.type()));
  for (const std::string &output : options.outputs())
    add("--output", output);
  for (const std::string &output : options.control_outputs())
    add("--control-output", output);
  return arguments;
}

std::string commandFor(Workspace &workspace, const std::vector<std::string> &model,
                       const Pipeline &pipeline, const proto::Target *target) {
  std::vector<std::string> words = argumentsFor(workspace, pipeline, target);
  if (words.empty())
    return {};
  words.insert(words.begin(), model.begin(), model.end());
  std::ranges::transform(words, words.begin(), shellQuoted);
  return "stepwell run " + join(words, " ");
}

} // namespace stepwell
