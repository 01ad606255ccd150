// The one selection that all views share.
#include "views/common/Selection.h"

#include <algorithm>

namespace stepwell {

Selection::Selection(Session &session, QObject *parent) : QObject(parent), owner(session) {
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
    stepFacts =
        next.step ? std::make_shared<StepFacts>(next.step, target, refusals, audited) : nullptr;
    selectedOp = next.step && pickedStep ? followOp(pickedStep, pickedOp, next.step) : noIndex;
  }
  emit stepChanged();
}

void Selection::setRefusals(Refusals next) {
  if (std::exchange(refusals, std::move(next)) != refusals)
    remark();
}

void Selection::markLacking(std::optional<MetadataField> field) {
  if (std::exchange(audited, field) != field)
    remark();
}

void Selection::remark() {
  if (!stepFacts)
    return;
  stepFacts = std::make_shared<StepFacts>(stepFacts->step, stepFacts->target, refusals, audited);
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
