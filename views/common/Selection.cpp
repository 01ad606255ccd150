// The one selection that all views share.
#include "views/common/Selection.h"

#include "core/session/Comparison.h"
#include "core/session/Numbers.h"

#include <algorithm>

namespace stepwell {

/// What stands for an entry of one pipeline in another: the same, or the nearest that differs.
static size_t counterpart(const Pipeline &before, size_t entry, const Pipeline &after) {
  const auto head = static_cast<size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  const auto tail = static_cast<size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin());
  if (entry >= head && entry + tail >= before.size())
    return after.size() - (before.size() - entry);
  return std::min(entry, after.size() - 1);
}

Selection::Selection(Session &session, QObject *parent)
    : QObject(parent), owner(session), ownNumbers(new Numbers(session, this)) {
  for (const auto outdating : {&Session::modelChanged, &Session::routeChanged})
    connect(&session, outdating, this, [this] { setTimes({}); });
  connect(&session, &Session::rowsChanged, this, &Selection::followRows);
}

void Selection::followRows() {
  const std::vector<StepRow> &rows = owner.rows();
  const Pipeline &pipeline = owner.route().pipeline;
  if (chosenStage && std::ranges::count(stagesOf(pipeline), *chosenStage) > 0) {
    const size_t last = rowsAround(rows, *chosenStage).second;
    if (last == index && rows[last].step == chosen.step &&
        (!stepFacts || stepFacts->target == owner.route().target))
      return;
    // The row must not outlast its step while the diff is made.
    const StageSpan stage = *chosenStage;
    show(last, nullptr);
    return selectStage(stage);
  }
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
  return offEntry || chosenStage || !chosen.isEntry() ? offEntry : chosen.entry;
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

void Selection::selectStage(const StageSpan &stage) {
  showStage(stage, [] {});
}

void Selection::showStage(const StageSpan &stage, const std::function<void()> &then) {
  const auto [first, last] = rowsAround(owner.rows(), stage);
  const StepPtr before = owner.rows()[first].step, after = owner.rows()[last].step;
  if (first < owner.lastRun() && last >= owner.lastRun() && !owner.lastStep()->succeeded()) {
    selectRow(owner.lastRun());
    return then();
  }
  auto finish = [this, stage, row = last, after, then](const StepPtr &spanning) {
    if (row >= owner.rows().size() || owner.rows()[row].step != after)
      return;
    offEntry.reset();
    chosenStage = stage;
    show(row, spanning);
    emit entryChanged();
    then();
  };
  spanner.forget();
  if (!after || !after->succeeded())
    return finish(nullptr);
  spanner.run([before, after] { return stepBetween(before, after); }, finish);
}

Selection::Place Selection::markPlace() {
  emit placeMarked();
  Place place{.pipeline = owner.route().pipeline,
              .kind = chosen.kind,
              .entry = offEntry.value_or(chosen.entry),
              .stage = chosenStage,
              .atEnd = index > 0 && index == owner.lastRun()};
  if (selectedOp != noIndex && !offered) {
    place.op = selectedOp;
    place.opName = opName(stepFacts->snapshot(), selectedOp);
    place.layer = stringAt(stepFacts->snapshot(), opAt(stepFacts->snapshot(), selectedOp).layer());
  }
  return place;
}

void Selection::runAndReturn(const Place &place, size_t end, const Session::Then &then) {
  owner.run(end, [this, place, then](const Status &status) {
    const Pipeline &pipeline = owner.route().pipeline;
    const std::vector<StageSpan> stages = stagesOf(pipeline);
    const auto stage =
        std::ranges::find(stages, place.stage ? place.stage->title : "", &StageSpan::title);
    if (stage != stages.end()) {
      showStage(*stage, [this, place] { regain(place); });
      return then(status);
    }
    if (place.kind == StepKind::Import || pipeline.empty()) {
      selectRow(0);
    } else {
      const size_t entry = counterpart(place.pipeline, place.entry, pipeline);
      selectEntry(entry);
      if (place.kind == StepKind::Handoff && index > 0 &&
          owner.rows()[index - 1].kind == place.kind)
        selectRow(index - 1);
      const bool gone = pipeline[entry].name() != place.pipeline[place.entry].name();
      if ((place.atEnd && (gone || !chosen.step)) ||
          (!chosen.step && !owner.lastStep()->succeeded()))
        selectRow(owner.lastRun());
    }
    regain(place);
    then(status);
  });
}

void Selection::regain(const Place &place) {
  if (!stepFacts)
    return;
  const proto::Snapshot &snapshot = stepFacts->snapshot();
  auto distance = [&](uint32_t op) { return std::abs(int64_t{op} - int64_t{place.op}); };
  uint32_t nearest = noIndex;
  for (uint32_t op = 0; place.op != noIndex && op < opCount(snapshot); ++op)
    if (opName(snapshot, op) == place.opName &&
        stringAt(snapshot, opAt(snapshot, op).layer()) == place.layer &&
        distance(op) < distance(nearest))
      nearest = op;
  if (nearest != noIndex)
    selectOp(nearest);
  emit placeRegained();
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
  spanner.forget();
  chosenStage.reset();
  const OpenModel &model = *owner.model();
  if (row == 0 && model.asWritten && (!upgrade || upgrade->parent != model.asWritten))
    upgrade = stepBetween(model.asWritten, model.root);
  show(row, row == 0 && model.asWritten ? upgrade : nullptr);
}

StepFactsPtr Selection::factsOf(const StepPtr &step) const {
  MarkSources own = sources;
  own.original = chosen.step;
  return step ? std::make_shared<StepFacts>(step, owner.route().target, own) : nullptr;
}

void Selection::show(size_t row, const StepPtr &spanning) {
  const StepRow &next = owner.rows().at(row);
  const Entry pass = next.kind == StepKind::Pass ? owner.route().pipeline[next.entry] : Entry();
  const proto::Target *target = owner.route().target;
  const StepPtr &step = spanning ? spanning : next.step;
  const bool sameFacts = stepFacts ? stepFacts->step == step && stepFacts->target == target : !step;
  if (sameFacts && row == index && next.entry == chosen.entry && next.kind == chosen.kind &&
      pass == chosenPass)
    return;

  index = row;
  chosen = next;
  chosenPass = pass;
  if (!sameFacts) {
    selectedGroup.clear();
    stepFacts = factsOf(step);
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
  stepFacts = factsOf(stepFacts->step);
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
