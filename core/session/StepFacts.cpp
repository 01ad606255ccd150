// All that the views need to know about one step, and how an op carries over to another.
#include "core/session/StepFacts.h"

#include "core/base/Text.h"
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

StepFacts::StepFacts(StepPtr described, const proto::Target *target, MarkSources sources)
    : step(std::move(described)), target(target), sources(std::move(sources)),
      shown(step->snapshot), listing(snapshot()), marks(opCount(snapshot())), changes(marks.size()),
      markedOps(listing.size(), noIndex) {
  if (step->diff) {
    before = step->parent->snapshot;
    previous.emplace(*before);
    changes = opChanges(*step->diff, marks.size());
    if (!step->diagnostics.empty())
      successors = successorsIn(*step);
  }
  markOps();
  markLines();
}

void StepFacts::markOps() {
  if (target != nullptr)
    for (const uint32_t op : illegalOps(snapshot(), *target)) {
      marks[op] = OpMark::Pending;
      ++illegalCount;
    }
  if (sources.audited && std::ranges::count(fieldsOf(snapshot()), *sources.audited) > 0)
    for (uint32_t op = 0; op < marks.size(); ++op)
      if (lacksField(snapshot(), op, *sources.audited))
        marks[op] = OpMark::Lacking;
  if (sources.stuck)
    marked.ops.stuck = sources.stuck->at(*original());
  blockers = groupBlockers(snapshot(), marked.ops.stuck, originsShown + 1);
  for (const uint32_t op : marked.ops.stuck)
    marks[op] = OpMark::Stuck;

  for (const proto::Diagnostic &diagnostic : step->diagnostics)
    if (diagnostic.severity() == proto::Diagnostic::ERROR)
      for (const uint32_t op : opsOf(diagnostic))
        marked.messages.emplace(op,
                                diagnostic.message().substr(0, diagnostic.message().find('\n')));
  for (uint32_t op = 0; op < marks.size() && !sources.refusals.empty(); ++op) {
    const auto refusal = sources.refusals.find(stringAt(snapshot(), opAt(snapshot(), op).layer()));
    if (refusal != sources.refusals.end() && isTfliteOperator(snapshot(), op))
      marked.messages[op] = refused[op] = refusal->second;
  }
  for (const auto &[op, message] : marked.messages) {
    marks[op] = OpMark::Blamed;
    marked.ops.blamed.push_back(op);
  }
  std::ranges::set_union(marked.ops.stuck, marked.ops.blamed,
                         std::back_inserter(marked.ops.marked));
}

void StepFacts::markLines() {
  for (const auto list : {&MarkPlaces::marked, &MarkPlaces::stuck, &MarkPlaces::blamed}) {
    for (const uint32_t op : marked.ops.*list)
      (markedLines.*list).push_back(opAt(snapshot(), op).first_line());
    std::ranges::sort(markedLines.*list);
  }
  for (uint32_t op = 0; op < marks.size(); ++op) {
    const uint32_t line = opAt(snapshot(), op).first_line();
    if (marks[op] == OpMark::None || line >= listing.size())
      continue;
    uint32_t &onLine = markedOps[line];
    if (onLine == noIndex || marks[op] > marks[onLine] ||
        (marks[op] == marks[onLine] && op == listing.subject(line)))
      onLine = op;
  }
}

uint32_t StepFacts::firstMark() const {
  const std::vector<uint32_t> &ops =
      marked.ops.blamed.empty() ? marked.ops.stuck : marked.ops.blamed;
  const auto first = std::ranges::find_if(ops, [&](uint32_t op) {
    const bool calls = std::ranges::any_of(opAt(snapshot(), op).attributes(), [&](uint32_t id) {
      return stringAt(snapshot(), id).starts_with('@');
    });
    return op != 0 && !calls && symbolOf(snapshot(), op).empty() &&
           dialectOf(opName(snapshot(), op)) != "tf_executor";
  });
  if (first != ops.end())
    return *first;
  return ops.empty() ? noIndex : ops.front();
}

uint32_t StepFacts::nextMark(uint32_t op, int direction) const {
  const std::vector<uint32_t> &ops = marked.ops.marked;
  if (ops.empty())
    return noIndex;
  if (direction > 0) {
    const auto next = std::ranges::upper_bound(ops, op);
    return next == ops.end() ? ops.front() : *next;
  }
  const auto next = std::ranges::lower_bound(ops, op);
  return next == ops.begin() ? ops.back() : *(next - 1);
}

std::vector<uint32_t> StepFacts::opsOf(const proto::Diagnostic &diagnostic) const {
  std::vector<uint32_t> ops;
  for (const uint32_t input : diagnostic.ops())
    if (const uint32_t op = step->diff ? successorOf(successors, input) : input; op < marks.size())
      ops.push_back(op);
  return ops;
}

std::vector<DiffRow> listingRows(const StepFacts &facts) {
  std::vector<DiffRow> rows(facts.listing.size());
  for (uint32_t line = 0; line < rows.size(); ++line)
    rows[line].after = line;
  return rows;
}

std::vector<DiffRow> changeRows(const StepFacts &facts, uint32_t context) {
  return interleaveByLayer(
      diffRows(*facts.step->diff, facts.previous->size(), facts.listing.size(), context),
      *facts.previous, facts.listing);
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

std::optional<Lowering> loweringOf(const std::vector<StepPtr> &chain, size_t at, uint32_t op,
                                   const proto::Target &target) {
  const std::string name = opName(*chain[at]->snapshot, op);
  OpSet left{op};
  for (size_t index = at + 1; index < chain.size(); ++index) {
    if (!chain[index]->diff)
      continue;
    const SnapshotPtr snapshot = chain[index]->snapshot;
    const OpSet descendants = descendantsOf(*chain[index], left);
    const OpSet illegal = illegalOps(*snapshot, target);
    left.clear();
    std::ranges::copy_if(descendants, std::back_inserter(left), [&](uint32_t now) {
      return opName(*snapshot, now) == name && std::ranges::binary_search(illegal, now);
    });
    if (!left.empty())
      continue;
    Lowering lowering{.step = index};
    uint32_t end = 0;
    for (const uint32_t now : descendants)
      if (now >= end) {
        addOnce(lowering.into, opName(*snapshot, now));
        end = opAt(*snapshot, now).end();
      }
    return lowering;
  }
  return {};
}

} // namespace stepwell
