// Says why a pipeline did not reach its target.
#include "core/explain/Explain.h"

#include "core/analysis/Metadata.h"
#include "core/base/Limits.h"
#include "core/base/Text.h"
#include "core/explain/DumpOutcome.h"
#include "core/explain/Inquiry.h"
#include "core/explain/Shorten.h"
#include "core/workspace/DumpEntries.h"

#include <format>

namespace stepwell {
namespace {

constexpr double trialSeconds = 8;
constexpr std::string_view castName = "builtin.unrealized_conversion_cast";

/// The ops that an op's fate hangs on, if it has none of its own: a cast's neighbours, a
/// terminator's parent, a constant's users.
Ops keepersOf(const Inquiry &inquiry, uint32_t op) {
  const proto::Op &row = opAt(inquiry.snapshot, op);
  Ops keepers;
  if (row.terminator())
    keepers.push_back(parentOf(row));
  else if (!row.constant() && inquiry.name(op) != castName && inquiry.name(op) != "tfl.no_value" &&
           inquiry.name(op) != "onnx.NoValue")
    return keepers;
  for (uint32_t result : inquiry.flow.results(op))
    std::ranges::copy(inquiry.flow.users(result), std::back_inserter(keepers));
  for (uint32_t operand : row.operands())
    keepers.push_back(valueAt(inquiry.snapshot, operand).owner());
  return keepers;
}

/// Sets aside the ops that another blocker keeps alive, each with that blocker.
std::map<uint32_t, uint32_t> takeFollowers(Inquiry &inquiry) {
  std::map<uint32_t, uint32_t> leaders;
  for (bool found = true; std::exchange(found, false);)
    for (uint32_t op : inquiry.open)
      for (uint32_t keeper : keepersOf(inquiry, op)) {
        // Only an op with a fate of its own leads, or two could follow each other.
        const bool leads = inquiry.open.contains(keeper) && keepersOf(inquiry, keeper).empty();
        if (!leaders.contains(op) && (leads || leaders.contains(keeper))) {
          leaders[op] = keeper;
          found = true;
        }
      }
  for (auto &[follower, leader] : leaders) {
    while (leaders.contains(leader))
      leader = leaders[leader];
    inquiry.open.erase(follower);
  }
  return leaders;
}

void addFollowers(Inquiry &inquiry, const std::map<uint32_t, uint32_t> &leaders) {
  for (Inquiry::Finding &finding : inquiry.findings) {
    std::set<std::string> keepingCasts;
    for (const auto &[follower, leader] : leaders)
      if (finding.ops.contains(leader)) {
        finding.ops.insert(follower);
        if (inquiry.name(follower) == castName)
          keepingCasts.insert(inquiry.name(leader));
      }
    for (const std::string &op : keepingCasts)
      finding.cause.details.push_back(std::format(
          "The casts are only a symptom: {} keeps them alive, as it still has the old types.", op));
  }
}

void explainCasts(Inquiry &inquiry) {
  const Ops casts = inquiry.take([&](uint32_t op) { return inquiry.name(op) == castName; });
  // While any op is stuck, the casts around the others cannot go either.
  if (!inquiry.findings.empty())
    inquiry.findings.front().ops.insert(casts.begin(), casts.end());
  else if (!casts.empty())
    inquiry.conclude({.kind = "leftover-casts",
                      .title = "Casts that the conversions left",
                      .explanation = "A conversion puts these between the types that it has "
                                     "changed and those that it has not. No illegal op holds on to "
                                     "them, so they should cancel in pairs. End the pipeline with "
                                     "reconcile-unrealized-casts.",
                      .removers = {{.name = "reconcile-unrealized-casts"}}},
                     casts);
}

void explainBlockers(Inquiry &inquiry) {
  findCulprits(inquiry);
  const std::map<uint32_t, uint32_t> leaders = takeFollowers(inquiry);
  for (auto find : {explainCustomCalls, explainOpFamilies, explainDeclined, explainVariables,
                    explainOpaqueTypes, explainCasts, explainUnvisited, explainByTrial,
                    explainSuspectFamilies, explainTheRest})
    find(inquiry);
  addFollowers(inquiry, leaders);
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
    return keepersOf(inquiry, blocker.ops.front()).empty();
  });
  // The title is then the pass's own message, and starts with the op.
  if (cause.kind == "declined") {
    std::ranges::stable_partition(cause.blockers, [&](const Blocker &blocker) {
      return cause.title.starts_with(blocker.op + ' ');
    });
    return std::move(cause);
  }
  cause.message = shortened(messageFor(inquiry, finding.ops));
  if (auto step = responsibleStep(inquiry, cause.blockers.front().ops.front());
      step && !isHopeless(cause) && cause.kind != "misplaced-pass" &&
      cause.kind != "visited-nothing" && !cause.kind.starts_with("tflite-"))
    cause.details.insert(cause.details.begin(),
                         std::format("{} should have removed {}.", inquiry.nameStep(*step),
                                     cause.blockers.front().op));
  return std::move(cause);
}

} // namespace

bool isHopeless(const Cause &cause) {
  return matchesAny(std::array{"lookup-table", "host-op", "custom-op", "string-type"}, cause.kind);
}

Result<Diagnosis> explain(Workspace &workspace, const Outcome &outcome,
                          const Cancellation &cancel) {
  Diagnosis diagnosis;
  if (outcome.reached())
    return diagnosis;
  // Trials on single ops would only run into the limit again.
  for (const proto::Diagnostic &said : outcome.last()->diagnostics)
    if (!outcome.last()->succeeded() && namesLimit(said.message())) {
      diagnosis.causes.push_back({.kind = "limit",
                                  .title = outcome.last()->pass.name + " went beyond a limit",
                                  .explanation = said.message()});
      return diagnosis;
    }
  if (dumpedCount(outcome.pipeline) > 0 || outcome.last()->snapshot->text_only())
    return explainPastDump(workspace, outcome, cancel);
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
