// Sets any step of any branch against any other.
#include "core/session/Comparison.h"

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

} // namespace

Result<StepFactsPtr> compareEnds(Workspace &workspace, const Pipeline &before,
                                 const Pipeline &after, const proto::Target *target,
                                 const Cancellation &cancel) {
  STEPWELL_TRY(left, endOf(workspace, before, cancel));
  STEPWELL_TRY(right, endOf(workspace, after, cancel));
  // Lineage points into a step's real parent, so it would mislead here.
  auto snapshot = std::make_shared<proto::Snapshot>(*right->snapshot);
  for (proto::Op &op : *snapshot->mutable_ops())
    op.clear_from();
  const Step step{.parent = left,
                  .pass = right->pass,
                  .engine = right->engine,
                  .summary = right->summary,
                  .snapshot = SnapshotPtr(snapshot),
                  .diff = std::make_shared<Diff>(diffSnapshots(*left->snapshot, *snapshot))};
  return StepFactsPtr(std::make_shared<StepFacts>(std::make_shared<const Step>(step), target));
}

} // namespace stepwell
