// Shrinks a failing scenario. It starts at the pass that is at fault, then tries each reduction at
// all of its sites, at halves of them, and so on down to single ones, until nothing shrinks.
#include "core/explain/reduce/Reduce.h"

#include "core/base/Files.h"
#include "core/explain/Probe.h"
#include "core/explain/reduce/Reductions.h"
#include "core/export/Redaction.h"
#include "core/export/Reproducer.h"
#include "core/ir/Ops.h"
#include "core/pipeline/Presets.h"
#include "core/plan/DumpPlans.h"
#include "core/plan/Planner.h"

#include <format>

namespace stepwell {
namespace {

using Steps = std::vector<PipelineStep>;

const Step &lastOf(const Scenario &scenario, const Steps &steps) {
  return steps.empty() ? *scenario.from : *steps.back().step;
}

/// The step that failed. For an op that is left, the last of those most like a lowering of it.
const PipelineStep &stepAtFault(const Steps &steps, const Failure &failure) {
  if (failure.kind != Failure::Kind::Leftover)
    return steps.back();
  const std::string_view dialect = dialectOf(failure.op);
  auto likeness = [&](const PipelineStep &candidate) {
    const Step &step = *candidate.step;
    const bool converts = impliedTarget({step.pass}) != nullptr;
    const bool removes =
        countDialect(*step.snapshot, dialect) < countDialect(*step.parent->snapshot, dialect);
    const bool named = step.pass.name.find(dialect) != std::string::npos;
    return std::tuple(converts && removes, converts && named, removes, converts);
  };
  return *std::ranges::max_element(steps.rbegin(), steps.rend(), {}, likeness);
}

/// Runs the passes in front of the one at fault, and drops those behind a failure.
Result<Scenario> startAtFault(Workspace &workspace, const Scenario &scenario, const Steps &steps,
                              const Failure &failure, const Cancellation &cancel) {
  if (steps.empty())
    return Scenario{scenario.from, {}, scenario.target};
  const PipelineStep &fault = stepAtFault(steps, failure);
  auto entry = [&](size_t index) { return scenario.pipeline.begin() + static_cast<long>(index); };
  STEPWELL_TRY(before, workspace.run(scenario.from, {entry(0), entry(fault.entry)}, cancel));
  STEPWELL_TRY(from, workspace.handOver(before.empty() ? scenario.from : before.back().step,
                                        fault.step->parent->engine, cancel));
  Pipeline rest(entry(fault.entry), entry(steps.back().entry + 1));
  std::erase_if(rest, [](const Entry &pass) { return !pass.enabled; });
  return Scenario{from, std::move(rest), scenario.target};
}

class Reducer {
public:
  Reducer(Workspace &workspace, Scenario start, Failure failure, double trialSeconds,
          Cancellation cancel, const std::function<void(const ReduceProgress &)> &onProgress)
      : best(std::move(start)), failure(std::move(failure)), editor(workspace.sandbox()),
        runner(editor->sandbox()), trialSeconds(trialSeconds), cancel(std::move(cancel)),
        onProgress(onProgress) {}

  /// The time limit holds for all but the first trial, which is the one without any weight.
  void run(double seconds) {
    // A pass that corrupts memory can crash at another place each time.
    if (!failure.site.empty() && !failsAgain(best))
      failure.site.clear();
    adopt({blankAllWeights(*best.from->snapshot), best.pipeline});
    cancel = cancel.within(seconds);
    for (bool shrank = true; std::exchange(shrank, false);)
      for (const Reduction &reduction : reductions())
        shrank |= apply(reduction);
  }

  bool outOfTime() const { return cancel.cancelled(); }

  Scenario best;
  Failure failure;
  size_t trials = 0;

private:
  bool apply(const Reduction &reduction) {
    bool shrank = false;
    std::vector<Site> sites = reduction.sites(best, failure);
    for (size_t chunk = sites.size(); chunk > 0; chunk = chunk == 1 ? 0 : (chunk + 1) / 2) {
      for (size_t start = 0; start < sites.size() && !cancel.cancelled();) {
        if (onProgress)
          onProgress({reduction.name, trials, opCount(*best.from->snapshot), best.pipeline.size()});
        const auto chosen = std::span(sites).subspan(start, std::min(chunk, sites.size() - start));
        if (adopt(reduction.propose(best, chosen))) {
          sites = reduction.sites(best, failure);
          shrank = true;
        } else {
          start += chunk;
        }
      }
      chunk = std::min(chunk, sites.size());
    }
    return shrank;
  }

  bool adopt(const Proposal &proposal) {
    Scenario smaller{best.from, proposal.pipeline, best.target};
    if (proposal.edit) {
      Result<StepPtr> edited = editor->edit(best.from, *proposal.edit, cancel);
      if (!edited || (*edited)->status != StepStatus::Changed ||
          opCount(*(*edited)->snapshot) > opCount(*best.from->snapshot) ||
          !seen.insert(std::hash<std::string>()((*edited)->snapshot->text())).second)
        return false;
      smaller.from = *edited;
    }
    if (!failsAgain(smaller))
      return false;
    best = std::move(smaller);
    return true;
  }

  bool failsAgain(const Scenario &scenario) {
    ++trials;
    // The copy is made first, so that the time limit of a trial never stops the other engines.
    if (!editor->locate(scenario.from, cancel) || !runner->locate(scenario.from, cancel))
      return false;
    Result<Steps> steps =
        runner->run(scenario.from, scenario.pipeline, cancel.within(trialSeconds));
    return steps && failsAlike(failure, lastOf(scenario, *steps), scenario.target);
  }

  /// Edits and passes run apart, so that a crashing pass does not take the edited modules along.
  std::unique_ptr<Workspace> editor, runner;
  /// The modules that were tried.
  std::set<size_t> seen;
  double trialSeconds;
  Cancellation cancel;
  const std::function<void(const ReduceProgress &)> &onProgress;
};

/// Does what the user will do: opens the reproducer's file in new engines, and runs it.
Status confirm(Workspace &workspace, const Scenario &scenario, const Failure &failure,
               const Cancellation &cancel) {
  STEPWELL_TRY(folder, ScratchFolder::temporary());
  const std::string path = folder.path() / "reduced.mlir";
  OutputFiles outputs;
  STEPWELL_CHECK(exportReproducer(workspace, scenario, {}, path, outputs, cancel));
  STEPWELL_CHECK(outputs.commit());
  Workspace fresh(workspace.environment());
  STEPWELL_TRY(model, fresh.open(path, {}, cancel));
  STEPWELL_TRY(plan, planRequest(fresh, {}, cancel));
  STEPWELL_TRY(steps, fresh.run(model->root, plan.pipeline, cancel));
  if (failsAlike(failure, lastOf({model->root, {}}, steps), scenario.target))
    return Done{};
  return Error{"The reduced case does not fail in the same way in a fresh process, so the failure "
               "depends on more than the module and the passes. Export it without reducing.",
               Error::Kind::Failed};
}

/// Whether the edit finds anything to blank.
Result<bool> changes(Workspace &workspace, const StepPtr &step, const proto::Edit &blanking,
                     const Cancellation &cancel) {
  STEPWELL_TRY(blanked, workspace.edit(step, blanking, cancel));
  return blanked->status != StepStatus::Unchanged;
}

} // namespace

Result<Reduced> reduce(Workspace &workspace, const Scenario &scenario, const ReduceOptions &options,
                       const Cancellation &cancel,
                       const std::function<void(const ReduceProgress &)> &onProgress) {
  if (!std::ranges::all_of(scenario.pipeline, [](const Entry &entry) { return entry.pass(); })) {
    STEPWELL_TRY(own, withPassesOnly(workspace, scenario, cancel));
    return reduce(workspace, own, options, cancel, onProgress);
  }
  STEPWELL_CHECK(workspace.catalogue(cancel));
  STEPWELL_TRY(steps, workspace.sandbox()->run(scenario.from, scenario.pipeline, cancel));
  STEPWELL_TRY(failure, failureAt(lastOf(scenario, steps), scenario.target, options.op));
  STEPWELL_TRY(start, startAtFault(workspace, scenario, steps, failure, cancel));

  // A trial that takes far longer than the whole run did has met a pass that hangs.
  double trialSeconds = 10;
  for (const PipelineStep &done : steps)
    trialSeconds += 5 * done.step->totalMs / 1000;
  Reducer reducer(workspace, start, failure, trialSeconds, cancel, onProgress);
  reducer.run(options.seconds);
  Reduced reduced{reducer.best, failure.sentence, reducer.trials, {}};
  if (reducer.outOfTime())
    reduced.notes.push_back(std::format(
        "The time limit of {:g} s ended the search. Reducing the result may shrink it further.",
        options.seconds));

  // By way of its text the module also sheds its locations, which name the user's files.
  proto::Edit text;
  text.set_text(withoutFolders(reducer.best.from->snapshot->text()));
  STEPWELL_TRY(step, workspace.edit(start.from, text, cancel));
  if (!step->succeeded())
    return Error{"MLIR cannot read back the reduced module as it printed it: " + firstError(*step),
                 Error::Kind::Failed};
  reduced.scenario.from = step;
  STEPWELL_CHECK(confirm(workspace, reduced.scenario, reducer.failure, cancel));
  STEPWELL_TRY(large, changes(workspace, step, blankLargeWeights(*step->snapshot), cancel));
  if (large && !options.withWeights)
    return Error{.message = "The failure was not seen without some of the model's weights, so the "
                            "reduced case would hold them.",
                 .kind = Error::Kind::Failed,
                 .remedies = {{"If you can share those, ask for them", Setting::WithWeights}}};
  STEPWELL_TRY(any, changes(workspace, step, blankAllWeights(*step->snapshot), cancel));
  if (any)
    reduced.notes.emplace_back("Some constants keep the model's own values, because the failure "
                               "was not seen without them. Read the file before you share it.");
  return reduced;
}

} // namespace stepwell
