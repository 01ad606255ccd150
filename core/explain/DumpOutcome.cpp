// Outcomes whose pipeline starts with the steps of a dump, which no trial can rearrange.
#include "core/explain/DumpOutcome.h"

#include "core/explain/Shorten.h"
#include "core/workspace/DumpEntries.h"

#include <format>

namespace stepwell {
namespace {

bool failedInDump(const Outcome &outcome) {
  return isDumped(outcome.last()->pass) && !outcome.last()->succeeded();
}

/// As if the last dumped step were the import.
Outcome rebased(const Outcome &outcome) {
  const size_t count = dumpedCount(outcome.pipeline);
  Outcome own{outcome.root,
              {outcome.pipeline.begin() + static_cast<ptrdiff_t>(count), outcome.pipeline.end()},
              {},
              outcome.target};
  for (const PipelineStep &done : outcome.steps)
    if (done.entry < count)
      own.root = done.step;
    else
      own.steps.push_back({done.step, done.entry - count});
  return own;
}

} // namespace

Result<Diagnosis> explainPastDump(Workspace &workspace, const Outcome &outcome,
                                  const Cancellation &cancel) {
  const Step &last = *outcome.last();
  if (failedInDump(outcome))
    return Diagnosis{
        {{.kind = "failed-in-dump",
          .title = std::format("{} failed when the dump was made", last.pass.name),
          .explanation = "Stepwell has only read this failure. To have it explained and fixes "
                         "tried, branch off the step before it and run the pass there.",
          .message = shortened(firstError(last))}}};
  if (!last.snapshot->text_only())
    return explain(workspace, rebased(outcome), cancel);
  Diagnosis diagnosis{{{.kind = "unknown-dialect",
                        .title = "No engine can read this step",
                        .explanation = "Its ops are known only by their names, so no pass can be "
                                       "tried on them. Dump again with --mlir-print-op-generic."}}};
  if (outcome.target != nullptr)
    diagnosis.causes[0].blockers =
        groupBlockers(*last.snapshot, illegalOps(*last.snapshot, *outcome.target));
  return diagnosis;
}

Result<std::vector<Fix>> findFixesPastDump(Workspace &workspace, const Outcome &outcome,
                                           const Diagnosis &diagnosis, double seconds,
                                           const Cancellation &cancel,
                                           const std::function<void(const Fix &)> &onFix) {
  std::vector<Fix> fixes;
  if (failedInDump(outcome) || outcome.last()->snapshot->text_only())
    return fixes;
  const auto own = outcome.pipeline.begin() + static_cast<ptrdiff_t>(dumpedCount(outcome.pipeline));
  STEPWELL_CHECK(findFixes(workspace, rebased(outcome), diagnosis, seconds, cancel, [&](Fix fix) {
    fix.pipeline.insert(fix.pipeline.begin(), outcome.pipeline.begin(), own);
    if (onFix)
      onFix(fix);
    fixes.push_back(std::move(fix));
  }));
  return fixes;
}

} // namespace stepwell
