// Turns an engine's answer into a step.
#include "core/workspace/Recording.h"

#include "core/analysis/diff/InferredLineage.h"

namespace stepwell {

static proto::Diagnostic diagnostic(proto::Diagnostic::Severity severity,
                                    const std::string &message) {
  proto::Diagnostic made;
  made.set_severity(severity);
  made.set_message(message);
  return made;
}

void record(Step &step, Result<proto::Response> &answer) {
  step.snapshot = step.parent ? step.parent->snapshot : nullptr;
  if (!answer) {
    bool crashed = answer.error().kind == Error::Kind::Crashed;
    step.status = crashed ? StepStatus::Crashed : StepStatus::Failed;
    step.diagnostics = {diagnostic(proto::Diagnostic::ERROR, answer.error().message)};
    return;
  }
  step.passMs = answer->pass_ms();
  step.diagnostics.assign(answer->diagnostics().begin(), answer->diagnostics().end());
  if (!answer->output().empty())
    step.diagnostics.push_back(diagnostic(proto::Diagnostic::REMARK, answer->output()));
  step.status = answer->failed() ? StepStatus::Failed : StepStatus::Unchanged;
  if (answer->has_snapshot()) {
    step.status = StepStatus::Changed;
    if (step.parent && answer->snapshot().inferred())
      inferLineage(*step.parent->snapshot, *answer->mutable_snapshot());
    step.snapshot = SnapshotPtr(answer->release_snapshot());
    if (step.parent)
      step.diff = std::make_shared<Diff>(diffSnapshots(*step.parent->snapshot, *step.snapshot));
  }
}

} // namespace stepwell
