// Says why a pipeline did not reach its target.
#include "core/explain/causes/Explain.h"

#include "core/analysis/Metadata.h"
#include "core/base/Codes.h"
#include "core/base/Text.h"
#include "core/explain/Shorten.h"
#include "core/explain/causes/DependentOps.h"

#include <format>

namespace stepwell {
namespace {

constexpr double trialSeconds = 8;

void explainBlockers(Inquiry &inquiry) {
  findBlockers(inquiry);
  const std::map<uint32_t, uint32_t> dependents = takeDependents(inquiry);
  for (auto find : {explainCustomCalls, explainCustomOps, explainOpFamilies, explainDeclined,
                    explainVariables, explainOpaqueTypes, explainCasts, explainUnvisited,
                    explainByTrial, explainSuspectFamilies, explainTheRest})
    find(inquiry);
  addDependents(inquiry, dependents);
}

/// What the last pass said about the ops, else what it said of one alone, else an earlier warning.
std::string messageFor(const Inquiry &inquiry, const std::set<uint32_t> &ops) {
  auto isOurs = [&](uint32_t op) { return ops.contains(op); };
  if (inquiry.failed())
    for (const proto::Diagnostic &diagnostic : inquiry.outcome.last()->diagnostics)
      if (std::ranges::any_of(diagnostic.ops(), isOurs))
        return diagnostic.message();
  for (const auto &[op, message] : inquiry.saidAlone)
    if (isOurs(op))
      return message;
  std::set<std::string> names;
  for (uint32_t op : ops)
    names.insert(inquiry.name(op));
  for (const PipelineStep &done : inquiry.outcome.steps)
    for (const proto::Diagnostic &diagnostic : done.step->diagnostics)
      for (uint32_t op : diagnostic.ops())
        if (names.contains(opName(*done.step->parent->snapshot, op)))
          return diagnostic.message();
  return "";
}

Cause failureAlone(const Inquiry &inquiry) {
  const Step &step = *inquiry.outcome.last();
  const std::string name = inquiry.nameStep(inquiry.outcome.steps.size() - 1);
  Cause cause{.kind = "pass-failed",
              .title = name + " failed",
              .explanation = "No single op makes it fail, so it objects to the module as a whole. "
                             "Its own message says to what. Often an earlier pass that it relies "
                             "on is missing."};
  if (isHlo(inquiry.snapshot) || step.engine == xlaEngine)
    cause.explanation = "XLA objects to the module. Its own message says why.";
  else if (step.status == StepStatus::Crashed)
    cause = {.kind = "pass-crashed",
             .title = name + " crashed",
             .explanation = "No single op makes it crash. A crash is a fault in the pass, often "
                            "set off by IR that it does not expect at this stage. Reduce shrinks "
                            "the model to what sets it off, for a bug report."};
  auto error =
      std::ranges::find(step.diagnostics, proto::Diagnostic::ERROR, &proto::Diagnostic::severity);
  if (error != step.diagnostics.end())
    cause.message = shortened(error->message());
  return cause;
}

Cause complete(const Inquiry &inquiry, Inquiry::Finding finding) {
  Cause &cause = finding.cause;
  cause.blockers = groupBlockers(inquiry.snapshot, {finding.ops.begin(), finding.ops.end()});
  // The ops that the cause is about come before those that follow them.
  std::ranges::stable_partition(cause.blockers, [&](const Blocker &blocker) {
    return dependenciesOf(inquiry, blocker.ops.front()).empty();
  });
  // The title is then the pass's own message.
  if (cause.kind == "declined") {
    std::ranges::stable_partition(
        cause.blockers, [&](const Blocker &blocker) { return blocker.op == finding.firstOp; });
    return std::move(cause);
  }
  cause.message = shortened(messageFor(inquiry, finding.ops));
  if (auto step = responsibleStep(inquiry, cause.blockers.front().ops.front());
      step && !hasNoLowering(cause) && cause.kind != "misplaced-pass" &&
      cause.kind != "visited-nothing" && !cause.kind.starts_with("tflite-"))
    cause.details.insert(cause.details.begin(),
                         std::format("{} should have removed {}.", inquiry.nameStep(*step),
                                     cause.blockers.front().op));
  return std::move(cause);
}

Cause failureInDump(const Step &last) {
  return {.kind = "failed-in-dump",
          .title = std::format("{} failed when the dump was made", last.pass.name),
          .explanation = "Stepwell has only read this failure. To have it explained and fixes "
                         "tried, branch off the step before it and run the pass there.",
          .message = shortened(firstError(last))};
}

Cause unreadableStep(const proto::Snapshot &snapshot, const proto::Target *target) {
  return {.kind = "unknown-dialect",
          .title = "No engine can read this step",
          .explanation = "Its ops are known only by their names, so no pass can be "
                         "tried on them. Dump again with --mlir-print-op-generic.",
          .blockers = target ? groupBlockers(snapshot, illegalOps(snapshot, *target))
                             : std::vector<Blocker>()};
}

} // namespace

Result<Diagnosis> explain(Workspace &workspace, const Outcome &outcome,
                          const Cancellation &cancel) {
  Diagnosis diagnosis;
  if (outcome.reached())
    return diagnosis;
  // Trials on single ops would only run into the limit again.
  for (const proto::Diagnostic &said : outcome.last()->diagnostics)
    if (!outcome.last()->succeeded() &&
        static_cast<MessageCode>(said.code()) == MessageCode::LimitExceeded) {
      diagnosis.causes.push_back({.kind = "limit",
                                  .title = outcome.last()->pass.name + " went beyond a limit",
                                  .explanation = said.message()});
      return diagnosis;
    }
  if (outcome.failedInDump())
    return Diagnosis{{failureInDump(*outcome.last())}};
  if (outcome.last()->summary.text_only())
    return Diagnosis{{unreadableStep(*outcome.last()->snapshot, outcome.target)}};
  if (dumpedCount(outcome.pipeline) > 0)
    return explain(workspace, outcome.pastDump(), cancel);
  STEPWELL_TRY(catalogue, workspace.catalogue(cancel));
  Inquiry inquiry(workspace, outcome, *catalogue, cancel.within(trialSeconds));
  // XLA's own HLO cannot be taken apart for trials.
  const bool inXla =
      inquiry.failed() && (isHlo(inquiry.snapshot) || outcome.last()->engine == xlaEngine);
  if (!inXla && !explainConverter(inquiry))
    explainBlockers(inquiry);
  if (cancel.cancelled())
    return cancelledError();

  if (inquiry.findings.empty())
    diagnosis.causes.push_back(failureAlone(inquiry));
  for (Inquiry::Finding &finding : inquiry.findings)
    diagnosis.causes.push_back(complete(inquiry, std::move(finding)));
  return diagnosis;
}

} // namespace stepwell
