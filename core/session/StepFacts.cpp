// All that the views need to know about one step, and how an op carries over to another.
#include "core/session/StepFacts.h"

#include "core/formats/tflite/TfliteFile.h"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace stepwell {
namespace {

/// By op of the step before, the op that it became, or noIndex. The step must have a diff.
std::vector<uint32_t> successorsIn(const Step &step) {
  const SnapshotPtr held = step.snapshot;
  const proto::Snapshot &snapshot = *held;
  std::vector<uint32_t> matched(opCount(*step.parent->snapshot), noIndex);
  for (const Diff::Run &run : step.diff->ops)
    std::iota(matched.begin() + run.before, matched.begin() + run.before + run.count, run.after);
  // Lineage is the engine's own record, so it goes before the diff's inference. Of the ops that an
  // op became, the last outermost one gives its result; the others prepare for that one.
  std::vector<uint32_t> descendants(matched.size(), noIndex);
  for (uint32_t op = 0; op < opCount(snapshot); ++op)
    for (const uint32_t from : opAt(snapshot, op).from()) {
      if (from >= descendants.size())
        continue;
      uint32_t &descendant = descendants[from];
      if (descendant == noIndex || op == matched[from] ||
          (descendant != matched[from] && op >= opAt(snapshot, descendant).end()))
        descendant = op;
    }
  for (size_t from = 0; from < descendants.size(); ++from)
    if (descendants[from] == noIndex)
      descendants[from] = matched[from];
  return descendants;
}

uint32_t successorOf(const std::vector<uint32_t> &successors, uint32_t op) {
  return op < successors.size() ? successors[op] : noIndex;
}

uint32_t stepBack(const Step &step, uint32_t op) {
  if (!step.diff || op == noIndex)
    return op;
  const uint32_t matched = opBefore(*step.diff, op);
  const auto from = opAt(*step.snapshot, op).from();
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

StepFacts::StepFacts(StepPtr described, const proto::Target *target, const Refusals &refusals,
                     std::optional<MetadataField> audited)
    : step(std::move(described)), target(target), audited(audited), shown(step->snapshot),
      listing(snapshot()), marks(opCount(snapshot())), changes(marks.size()),
      markedOps(listing.size(), noIndex) {
  if (step->diff) {
    before = step->parent->snapshot;
    previous.emplace(*before);
    changes = opChanges(*step->diff, marks.size());
    if (!step->diagnostics.empty())
      successors = successorsIn(*step);
  }
  if (audited && std::ranges::count(fieldsOf(snapshot()), *audited) > 0)
    for (uint32_t op = 0; op < marks.size(); ++op)
      if (lacksField(snapshot(), op, *audited))
        marks[op] = OpMark::Lacking;
  if (target != nullptr) {
    const std::vector<uint32_t> illegal = illegalOps(snapshot(), *target);
    illegalCount = illegal.size();
    blockers = groupBlockers(snapshot(), illegal, originsShown + 1);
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
    if (const uint32_t op = step->diff ? successorOf(successors, input) : input; op < marks.size())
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
      if (step->diff && op != noIndex)
        op = successorOf(successorsIn(*step), op);
    return op;
  }
  return noIndex;
}

} // namespace stepwell
