// The open model, the user's pipeline and how far it has run.
#include "core/session/Session.h"

#include "core/evaluate/quantize/Quantize.h"
#include "core/explain/Warnings.h"
#include "core/pipeline/Presets.h"
#include "core/plan/InputSteps.h"
#include "core/session/BranchNames.h"
#include "core/session/Comparison.h"
#include "core/session/ModelHash.h"

#include <algorithm>
#include <future>

namespace stepwell {
namespace {

template <typename T> Status statusOf(const Result<T> &result) {
  return result ? Status(Done{}) : Status(result.error());
}

void insert(Pipeline &pipeline, size_t at, const Pipeline &passes) {
  pipeline.insert(pipeline.begin() + static_cast<ptrdiff_t>(at), passes.begin(), passes.end());
}

Result<Plan> planAnew(Workspace &workspace, const PlanRequest &request, Pipeline kept,
                      const Cancellation &cancel) {
  auto setsInput = [](const Entry &entry) { return pinsShapes(entry) || bindsInput(entry); };
  kept.erase(std::ranges::find_if(
                 kept, [&](const Entry &entry) { return !setsInput(entry) && !entry.edit(); }),
             kept.end());
  const bool edited =
      std::ranges::any_of(kept, [](const Entry &entry) { return entry.enabled && entry.edit(); });
  Result<Plan> plan = Error{};
  if (!edited) {
    plan = planRequest(workspace, request, cancel);
    if (!plan || !request.pipeline || std::ranges::any_of(plan->pipeline, setsInput))
      return plan;
  } else if (request.pipeline) {
    STEPWELL_TRY(typed, planText(workspace, *request.pipeline, cancel));
    STEPWELL_TRY(target, request.target.empty() ? typed.target : findTarget(request.target));
    typed.target = target;
    plan = std::move(typed);
  } else {
    STEPWELL_TRY(preset, findPreset(request.preset));
    STEPWELL_TRY(start, endOfRun(workspace, kept, cancel));
    plan = planPreset(workspace, *preset, start, cancel);
  }
  if (plan)
    insert(plan->pipeline, 0, kept);
  return plan;
}

Result<Plan> planInsertion(Workspace &workspace, const std::string &text, bool first,
                           const Cancellation &cancel) {
  STEPWELL_TRY(plan, planText(workspace, text, cancel));
  if (first) {
    STEPWELL_TRY(shapes, planGivenShapes(workspace, cancel));
    insert(plan.pipeline, 0, shapes);
  }
  return plan;
}

} // namespace

Session::Session(const Environment &environment, QObject *parent)
    : QObject(parent), queue(environment) {}

void Session::open(const ModelSource &source, const proto::ImportOptions &options,
                   const Then &then) {
  emit aboutToOpen();
  queue.cancel();
  queue.submit(
      tr("Importing %1")
          .arg(QString::fromStdString(source.paths().back())
                   .section('/', -1, -1, QString::SectionSkipEmpty)),
      [source, options](Workspace &workspace, const Cancellation &cancel) {
        auto hash =
            std::async(std::launch::async, stepwell::modelHash, source, workspace.limits(), cancel);
        auto model = workspace.open(source, options, cancel);
        auto warnings = model ? modelWarnings(*(*model)->root->snapshot) : Notes();
        return std::tuple(std::move(model), hash.get(), std::move(warnings));
      },
      [this, then](const auto &opened) {
        const auto &[model, hash, warnings] = opened;
        if (model) {
          openModel = *model;
          openHash = hash;
          history = {Branches{}};
          present = 0;
          results.clear();
          rebuildRows();
          emit routeChanged();
          emit modelChanged();
          emit noted(openModel->notes);
          emit noted(warnings);
        }
        then(statusOf(model));
      });
}

void Session::loadCatalogue(const Then &then) {
  queue.submit(
      passes ? tr("Reading the tools' passes") : QString(),
      [](Workspace &workspace, const Cancellation &cancel) { return workspace.catalogue(cancel); },
      [this, then,
       again = passes != nullptr](const Result<std::shared_ptr<const PassCatalogue>> &catalogue) {
        if (catalogue)
          passes = *catalogue;
        // A tool has changed, and with it perhaps any step. The workspace keeps those that hold.
        if (catalogue && again && openModel) {
          results.clear();
          rebuildRows();
        }
        then(statusOf(catalogue));
      });
}

Branches Session::branches() const {
  Branches now = history[present];
  if (!openModel)
    return now;
  Branch &current = now.all[now.current];
  current.entriesRun = stepRows[lastRun()].entriesDone();
  current.handoffs.clear();
  for (const StepRow &row : stepRows)
    if (row.kind == StepKind::Handoff)
      current.handoffs.push_back(row.entry);
  return now;
}

void Session::setBranches(Branches branches) {
  if (branches.all == history[present].all)
    return;
  history.resize(present + 1);
  history.push_back(std::move(branches));
  travelTo(present + 1, history.back().current);
}

void Session::restore(Branches branches) {
  history = {std::move(branches)};
  present = 0;
  results.clear();
  rebuildRows();
  emit routeChanged();
}

void Session::switchTo(size_t branch) { travelTo(present, branch); }

void Session::setRoute(Route route) {
  Branches next = branches();
  // The steps of a dump cannot change, so a pipeline that leaves them early is a new branch.
  Pipeline &passes = route.pipeline;
  const size_t kept = dumpedCount(passes);
  passes.erase(std::remove_if(passes.begin() + static_cast<ptrdiff_t>(kept), passes.end(),
                              [](const Entry &entry) { return entry.dumped(); }),
               passes.end());
  if (kept < dumpedCount(branch().route.pipeline)) {
    next.current = next.all.size();
    next.all.push_back({.name = freeName(next, "from step " + std::to_string(kept))});
  }
  next.all[next.current].route = std::move(route);
  next.all[next.current].entriesRun = 0;
  setBranches(std::move(next));
}

void Session::amendRoute(Route route) {
  const size_t former = present;
  setRoute(std::move(route));
  if (former > 0 && present > former) {
    history.erase(history.begin() + static_cast<ptrdiff_t>(former));
    present = former;
  }
}

void Session::travelTo(size_t moment, size_t branch) {
  history[present] = branches();
  const Pipeline &previous = route().pipeline;
  present = moment;
  history[present].current = branch;
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(previous, route().pipeline).in1 - previous.begin());
  std::erase_if(results, [&](const PipelineStep &result) { return result.entry >= shared; });
  rebuildRows();
  emit routeChanged();
}

void Session::plan(const PlanRequest &request, const Then &then) {
  queue.submit(
      tr("Planning the pipeline"),
      [request, former = route().pipeline](Workspace &workspace, const Cancellation &cancel) {
        return planAnew(workspace, request, former, cancel);
      },
      [this, then](const Result<Plan> &plan) { adopt(plan, 0, then); });
}

void Session::continueWith(const proto::Preset &preset, const StepRow &after, const Then &then) {
  queue.submit(
      tr("Planning the pipeline"),
      [&preset, from = after.step](Workspace &workspace, const Cancellation &cancel) {
        return planPreset(workspace, preset, from, cancel);
      },
      [this, then, kept = after.entriesDone()](const Result<Plan> &plan) {
        adopt(plan, kept, then);
      });
}

void Session::quantize(const proto::Quantizing &how, const ValidateOptions &samples,
                       const Then &then) {
  queue.submit(
      tr("Planning the quantization"),
      [how, samples, former = route()](Workspace &workspace,
                                       const Cancellation &cancel) -> Result<Plan> {
        STEPWELL_TRY(conversion,
                     isTflite(former.target) && !former.pipeline.empty()
                         ? Result<Plan>(Plan{.pipeline = former.pipeline, .target = former.target})
                         : planAnew(workspace, {.preset = "to-tflite"}, former.pipeline, cancel));
        return planQuantizing(workspace, conversion, how, samples, cancel);
      },
      [this, then](const Result<Plan> &plan) { adopt(plan, 0, then); });
}

void Session::adopt(const Result<Plan> &plan, size_t kept, const Then &then) {
  if (plan) {
    Route next{slice(route().pipeline, 0, kept), plan->target};
    insert(next.pipeline, kept, plan->pipeline);
    setRoute(std::move(next));
    emit noted(plan->notes);
  }
  then(statusOf(plan));
}

void Session::insertPasses(const std::string &text, size_t at, const Then &then) {
  queue.submit(
      tr("Reading the passes"),
      [text, first = route().pipeline.empty()](Workspace &workspace, const Cancellation &cancel) {
        return planInsertion(workspace, text, first, cancel);
      },
      [this, then, at](const Result<Plan> &plan) {
        if (plan) {
          Route next = route();
          insert(next.pipeline, at, plan->pipeline);
          next.target = next.target != nullptr ? next.target : plan->target;
          setRoute(std::move(next));
          emit noted(plan->notes);
        }
        then(statusOf(plan));
      });
}

std::vector<StepPtr> Session::steps() const {
  std::vector<StepPtr> steps;
  for (const StepRow &row : stepRows)
    if (row.step)
      steps.push_back(row.step);
  return steps;
}

size_t Session::entriesDone() const {
  if (!results.empty() && !results.back().step->succeeded())
    return results.back().entry;
  size_t done = results.empty() ? 0 : stepRows[lastRun()].entriesDone();
  while (done < route().pipeline.size() && !route().pipeline[done].enabled)
    ++done;
  return done;
}

void Session::run(size_t end, const Then &then) {
  const size_t first = entriesDone();
  end = std::min(end, route().pipeline.size());
  if (end <= first)
    return then(Done{});
  if (!results.empty() && !results.back().step->succeeded())
    results.pop_back();
  runRange = {first, end};
  rebuildRows();

  auto arrived = [this, first](const PipelineStep &step) {
    queue.report([this, result = PipelineStep{step.step, step.entry + first}] {
      results.push_back(result);
      rebuildRows();
    });
  };
  queue.submit(
      tr("Running"),
      [from = lastStep(), passes = slice(route().pipeline, first, end),
       arrived](Workspace &workspace, const Cancellation &cancel) {
        return statusOf(workspace.run(from, passes, cancel, arrived));
      },
      [this, then](const Status &status) {
        runRange.reset();
        emit rowsChanged();
        then(status);
      });
}

Outcome Session::outcomeAt(size_t row) const {
  const bool failed = !stepRows[row].step->succeeded();
  return {openModel->root,
          failed ? route().pipeline : slice(route().pipeline, 0, stepRows[row].entriesDone()),
          {results.begin(), results.begin() + static_cast<ptrdiff_t>(row)},
          route().target};
}

void Session::rebuildRows() {
  stepRows = {{StepKind::Import, 0, openModel->root}};
  for (const PipelineStep &result : results)
    stepRows.push_back({result.step->kind, result.entry, result.step});
  for (size_t entry = stepRows.back().entriesDone(); entry < route().pipeline.size(); ++entry)
    if (const Entry &next = route().pipeline[entry]; next.enabled)
      stepRows.push_back({next.edit() ? StepKind::Edit : StepKind::Pass, entry, nullptr});
  emit rowsChanged();
}

} // namespace stepwell
