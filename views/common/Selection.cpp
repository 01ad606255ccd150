// The one selection that all views share.
#include "views/common/Selection.h"

#include "core/session/Numbers.h"

#include <algorithm>

namespace stepwell {

Selection::Selection(Session &session, QObject *parent)
    : QObject(parent), owner(session), ownNumbers(new Numbers(session, this)) {
  for (const auto outdating : {&Session::modelChanged, &Session::routeChanged})
    connect(&session, outdating, this, [this] { setTimes({}); });
  connect(&session, &Session::rowsChanged, this, &Selection::followRows);
}

void Selection::followRows() {
  const std::vector<StepRow> &rows = owner.rows();
  const Pipeline &pipeline = owner.route().pipeline;
  if (offEntry && *offEntry < pipeline.size())
    return selectEntry(*offEntry);
  if (chosen.kind == StepKind::Import)
    return selectRow(0);
  const auto same = std::ranges::find_if(rows, [&](const StepRow &row) {
    return row.entry >= chosen.entry && (row.kind == chosen.kind || row.isEntry());
  });
  selectRow(same != rows.end() ? same - rows.begin() : rows.size() - 1);
}

std::optional<size_t> Selection::entry() const {
  return offEntry || !chosen.isEntry() ? offEntry : chosen.entry;
}

void Selection::selectEntry(size_t entry) {
  const std::vector<StepRow> &rows = owner.rows();
  const auto behind = std::ranges::partition_point(
      rows, [entry](const StepRow &row) { return row.entry <= entry; });
  offEntry = owner.route().pipeline.at(entry).enabled ? std::nullopt : std::optional(entry);
  showRow(behind - rows.begin() - 1);
  emit entryChanged();
}

void Selection::runTo(size_t end, const Session::Then &then) {
  owner.run(end, [this, then](const Status &status) {
    selectRow(owner.lastRun());
    then(status);
  });
}

void Selection::pin(StepFactsPtr facts) {
  disconnect(&owner, nullptr, this, nullptr);
  chosen = {.step = facts->step};
  stepFacts = std::move(facts);
  selectedOp = noIndex;
  selectedGroup.clear();
  emit stepChanged();
}

void Selection::selectRow(size_t row) {
  offEntry.reset();
  showRow(row);
  emit entryChanged();
}

void Selection::showRow(size_t row) {
  const StepRow &next = owner.rows().at(row);
  const Entry pass = next.kind == StepKind::Pass ? owner.route().pipeline[next.entry] : Entry();
  const proto::Target *target = owner.route().target;
  const bool sameFacts = next.step == chosen.step && (!stepFacts || stepFacts->target == target);
  if (sameFacts && row == index && pass == chosenPass)
    return;

  index = row;
  chosen = next;
  chosenPass = pass;
  if (!sameFacts) {
    selectedGroup.clear();
    stepFacts = next.step ? std::make_shared<StepFacts>(next.step, target, sources) : nullptr;
    selectedOp = next.step && pickedStep ? followOp(pickedStep, pickedOp, next.step) : noIndex;
    openOnMark();
  }
  emit stepChanged();
}

void Selection::followAdvice(const Advice &advice) {
  const StepPtr former = sources.stuck ? sources.stuck->end() : nullptr;
  const std::pair now(owner.route().target, advice.diagnosis);
  if (const bool same = std::exchange(advised, now) == now;
      former == advice.step && (same || !former))
    return;
  if (former != advice.step) {
    opening = advice.step != nullptr;
    if (std::exchange(offered, false)) {
      pickedStep.reset();
      selectOp(noIndex);
    }
  }
  // A diagnosis seldom adds to the ops that are left at the end, so the trace in hand is kept.
  const StuckOpsPtr atEnd =
      advice.step ? std::make_shared<StuckOps>(advice.step, now.first, now.second.get()) : nullptr;
  if (atEnd && former == advice.step && atEnd->at(*former) == sources.stuck->at(*former))
    return;
  setStuck(atEnd);
  tracer.run(
      [atEnd] { return atEnd ? std::make_shared<const StuckOps>(atEnd->tracedBack()) : nullptr; },
      [this](const StuckOpsPtr &traced) { setStuck(traced); });
}

void Selection::setStuck(StuckOpsPtr next) {
  sources.stuck = std::move(next);
  if (stepFacts &&
      stepFacts->marked.ops.stuck != (sources.stuck ? sources.stuck->at(*chosen.step) : OpSet()))
    remark();
  if (openOnMark())
    emit opChanged();
  emit stuckChanged();
}

bool Selection::openOnMark() {
  if (!opening || !sources.stuck || chosen.step != sources.stuck->end() ||
      stepFacts->firstMark() == noIndex)
    return false;
  opening = false;
  if (selectedOp != noIndex)
    return false;
  pickedStep = chosen.step;
  selectedOp = pickedOp = stepFacts->firstMark();
  return offered = true;
}

void Selection::goToMark(int direction) {
  if (stepFacts && !stepFacts->marked.ops.marked.empty())
    selectOp(stepFacts->nextMark(selectedOp, direction));
}

void Selection::setRefusals(Refusals next) {
  if (std::exchange(sources.refusals, std::move(next)) != sources.refusals)
    remark();
}

void Selection::markLacking(std::optional<MetadataField> field) {
  if (std::exchange(sources.audited, field) != field)
    remark();
}

void Selection::remark() {
  if (!stepFacts)
    return;
  stepFacts = std::make_shared<StepFacts>(stepFacts->step, stepFacts->target, sources);
  emit stepChanged();
}

void Selection::setTimes(LayerTimes times) {
  if (times == measured)
    return;
  measured = std::move(times);
  emit timesChanged();
}

void Selection::selectOp(uint32_t op) {
  selectOps(op == noIndex ? std::vector<uint32_t>() : std::vector{op});
}

void Selection::selectOps(std::vector<uint32_t> ops) {
  if (!stepFacts)
    return;
  offered = false;
  pickedStep = ops.empty() ? nullptr : chosen.step;
  pickedOp = ops.empty() ? noIndex : ops[0];
  if (ops.size() == 1)
    ops.clear();
  std::ranges::sort(ops);
  if (selectedOp == pickedOp && selectedGroup == ops)
    return;
  selectedOp = pickedOp;
  selectedGroup = std::move(ops);
  emit opChanged();
}

} // namespace stepwell
