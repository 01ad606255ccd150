// All that the views need to know about one step, and how an op carries over to another.
#include "core/workspace/session/StepFacts.h"

#include "core/tflite/TfliteFile.h"

#include <algorithm>
#include <ranges>

namespace stepwell {
namespace {

uint32_t stepForward(const Step &step, uint32_t op) {
  if (!step.diff || op == noIndex)
    return op;
  // Lineage is the engine's own record, so it goes before the diff's inference. Of the ops that an
  // op became, the last outermost one gives its result; the others prepare for that one.
  const proto::Snapshot &snapshot = *step.snapshot;
  const uint32_t matched = opAfter(*step.diff, op);
  uint32_t heir = noIndex;
  for (uint32_t index = 0; index < opCount(snapshot); ++index) {
    const auto &from = opAt(snapshot, index).from();
    if (std::ranges::find(from, op) == from.end())
      continue;
    if (index == matched)
      return matched;
    if (heir == noIndex || index >= opAt(snapshot, heir).end())
      heir = index;
  }
  return heir != noIndex ? heir : matched;
}

uint32_t stepBack(const Step &step, uint32_t op) {
  if (!step.diff || op == noIndex)
    return op;
  const uint32_t matched = opBefore(*step.diff, op);
  const auto &from = opAt(*step.snapshot, op).from();
  return from.empty() || std::ranges::find(from, matched) != from.end() ? matched : from[0];
}

/// The steps from `last` back to `first`, which is left out; nothing if `last` does not follow it.
std::optional<std::vector<const Step *>> stepsBack(const Step *last, const Step *first) {
  std::vector<const Step *> steps;
  for (; last != first; last = last->parent.get()) {
    if (last == nullptr)
      return std::nullopt;
    steps.push_back(last);
  }
  return steps;
}

} // namespace

StepFacts::StepFacts(StepPtr shown, const proto::Target *target, const Refusals &refusals,
                     std::optional<MetadataField> audited)
    : step(std::move(shown)), target(target), audited(audited), listing(snapshot()),
      marks(opCount(snapshot())), changes(marks.size()), markedOps(listing.size(), noIndex) {
  if (step->diff) {
    previous.emplace(*step->parent->snapshot);
    changes = opChanges(*step->diff, marks.size());
  }
  if (audited && std::ranges::count(fieldsOf(snapshot()), *audited) > 0)
    for (uint32_t op = 0; op < marks.size(); ++op)
      if (lacksField(snapshot(), op, *audited))
        marks[op] = OpMark::Lacking;
  if (target != nullptr) {
    const std::vector<uint32_t> illegal = illegalOps(snapshot(), *target);
    illegalCount = illegal.size();
    blockers = groupBlockers(snapshot(), illegal);
    for (const uint32_t op : illegal)
      marks[op] = OpMark::Illegal;
  }
  for (const proto::Diagnostic &diagnostic : step->diagnostics)
    if (diagnostic.severity() == proto::Diagnostic::ERROR)
      for (const uint32_t op : opsOf(diagnostic))
        marks[op] = OpMark::Blamed;
  for (uint32_t op = 0; op < marks.size() && !refusals.empty(); ++op) {
    const proto::Op &row = opAt(snapshot(), op);
    const auto refusal = refusals.find(stringAt(snapshot(), row.layer()));
    if (refusal != refusals.end() && isTfliteOperator(snapshot(), op)) {
      refused[op] = refusal->second;
      marks[op] = OpMark::Blamed;
    }
  }

  for (uint32_t op = 0; op < marks.size(); ++op) {
    const uint32_t line = opAt(snapshot(), op).first_line();
    if (marks[op] == OpMark::None || line >= listing.size())
      continue;
    uint32_t &marked = markedOps[line];
    if (marked == noIndex || marks[op] > marks[marked] ||
        (marks[op] == marks[marked] && op == listing.subject(line)))
      marked = op;
  }
}

std::vector<uint32_t> StepFacts::opsOf(const proto::Diagnostic &diagnostic) const {
  std::vector<uint32_t> ops;
  for (const uint32_t input : diagnostic.ops())
    if (const uint32_t op = stepForward(*step, input); op < marks.size())
      ops.push_back(op);
  return ops;
}

uint32_t followOp(const StepPtr &from, uint32_t op, const StepPtr &to) {
  if (const auto steps = stepsBack(from.get(), to.get())) {
    for (const Step *step : *steps)
      op = stepBack(*step, op);
    return op;
  }
  if (const auto steps = stepsBack(to.get(), from.get())) {
    for (const Step *step : std::views::reverse(*steps))
      op = stepForward(*step, op);
    return op;
  }
  return noIndex;
}

} // namespace stepwell
