// Sets any step of any branch against any other.
#include "core/session/Comparison.h"

#include "core/analysis/diff/InferredLineage.h"

namespace stepwell {
namespace {

Result<StepPtr> endOf(Workspace &workspace, const Pipeline &pipeline, const Cancellation &cancel) {
  const StepPtr root = workspace.model()->root;
  STEPWELL_TRY(steps, workspace.run(root, pipeline, cancel));
  const StepPtr &last = steps.empty() ? root : steps.back().step;
  if (last->succeeded())
    return last;
  return Error{"Choose a step in front of " + last->pass.name + ", which " +
                   std::string(toText(last->status)) + ": " + firstError(*last),
               Error::Kind::Failed};
}

/// Makes the `from` lists of a copy of `right`'s snapshot point into `left`: by the engine's own
/// record if one step follows from the other, and else by comparing them.
void traceLineage(const Step &left, const Step &right, proto::Snapshot &snapshot) {
  std::vector<const Step *> between;
  const Step *step = &right;
  for (; step != nullptr && step != &left; step = step->parent.get())
    between.push_back(step);
  if (step == nullptr)
    return inferLineage(*left.snapshot, snapshot);
  std::vector<OpSet> origins(opCount(snapshot));
  for (uint32_t op = 0; op < origins.size(); ++op)
    origins[op] = {op};
  for (const Step *passed : between) {
    if (!passed->diff)
      continue;
    const SnapshotPtr held = passed->snapshot;
    snapshot.set_inferred(snapshot.inferred() || held->inferred());
    for (OpSet &ops : origins)
      ops = ancestorsOf(*passed, ops);
  }
  for (int op = 0; op < snapshot.ops_size(); ++op)
    snapshot.mutable_ops(op)->mutable_from()->Assign(origins[op].begin(), origins[op].end());
}

} // namespace

Result<StepFactsPtr> compareEnds(Workspace &workspace, const Pipeline &before,
                                 const Pipeline &after, const proto::Target *target,
                                 const StuckOpsPtr &stuck, const Cancellation &cancel) {
  STEPWELL_TRY(left, endOf(workspace, before, cancel));
  STEPWELL_TRY(right, endOf(workspace, after, cancel));
  auto snapshot = std::make_shared<proto::Snapshot>(*right->snapshot);
  traceLineage(*left, *right, *snapshot);
  const Step step{.parent = left,
                  .pass = right->pass,
                  .engine = right->engine,
                  .summary = right->summary,
                  .snapshot = SnapshotPtr(snapshot),
                  .diff = std::make_shared<Diff>(diffSnapshots(*left->snapshot, *snapshot))};
  return StepFactsPtr(std::make_shared<StepFacts>(std::make_shared<const Step>(step), target,
                                                  MarkSources{.stuck = stuck, .original = right}));
}

} // namespace stepwell
