// The two tables of the metadata audit: the shares by step, and one step's ops that lack a field.
#include "views/metadata/AuditModels.h"

#include "core/ir/Ops.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"

namespace stepwell {

void ShareModel::show(Audits audited) {
  beginResetModel();
  audits = std::move(audited);
  steps.clear();
  for (size_t step = 0; step < audits->size(); ++step)
    if (step == 0 || (*audits)[step].step->diff)
      steps.push_back(step);
  endResetModel();
}

int ShareModel::rowOf(size_t step) const {
  return static_cast<int>(std::ranges::upper_bound(steps, step) - steps.begin()) - 1;
}

int ShareModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(steps.size());
}

int ShareModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant ShareModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const size_t step = steps[index.row()];
  const StepAudit &audit = (*audits)[step];
  if (role == Qt::TextAlignmentRole && index.column() != Pass)
    return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
  if (index.column() == Pass) {
    const QString title = QString("%1  %2").arg(step).arg(toQt(audit.step->pass.name));
    return role == Qt::DisplayRole ? title : role == Qt::ToolTipRole ? plainTip(title) : QVariant();
  }
  if (index.column() == Ops || index.column() == Apart)
    return role == Qt::DisplayRole ? numberText(index.column() == Ops ? audit.counted : audit.apart)
                                   : QVariant();
  const auto field = static_cast<MetadataField>(index.column() - OpType);
  if (std::ranges::count(fieldsOf(*audit.step->snapshot), field) == 0)
    return {};
  auto lacking = [&](const StepAudit &of) { return of.counted - of.with.of(field); };
  if (role == Qt::ForegroundRole && step > 0 && lacking(audit) > lacking((*audits)[step - 1]))
    return theme().warning;
  if (role == Qt::ToolTipRole)
    return tr("%1 of %2").arg(audit.with.of(field)).arg(audit.counted);
  return role == Qt::DisplayRole ? toQt(shareText(audit, field)) : QVariant();
}

QVariant ShareModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal)
    return {};
  if (role == Qt::ToolTipRole && section == Apart)
    return tr("HLO's parameters and tuples, and MLIR's constants, ordinarily have none, and are "
              "counted apart");
  if (role != Qt::DisplayRole)
    return {};
  const bool hlo = !steps.empty() && isHlo(*audits->back().step->snapshot);
  return QStringList{tr("Step"), tr("Ops"),  "op_type", hlo ? "op_name" : tr("Layer"),
                     tr("Line"), tr("Apart")}
      .value(section);
}

void GapModel::show(Audits audited, size_t step, MetadataField lacking) {
  beginResetModel();
  audits = std::move(audited);
  audit = audits ? &(*audits)[step] : nullptr;
  field = lacking;
  ops.clear();
  for (uint32_t op = 0; audit && op < audit->verdicts->size(); ++op)
    if (lacksField(*audit->step->snapshot, op, field))
      ops.push_back(op);
  std::ranges::stable_sort(ops, std::greater(), [&](uint32_t op) { return verdictOf(op).step; });
  endResetModel();
}

int GapModel::rowOf(uint32_t op) const {
  const auto found = std::ranges::find(ops, op);
  return found == ops.end() ? -1 : static_cast<int>(found - ops.begin());
}

int GapModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(ops.size());
}

int GapModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant GapModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::ToolTipRole))
    return {};
  const uint32_t op = ops[index.row()];
  const SnapshotPtr held = audit->step->snapshot;
  const proto::Snapshot &snapshot = *held;
  const QString text = toQt(index.column() == Op    ? opLabel(snapshot, op)
                            : index.column() == Why ? verdictText(verdictOf(op), *audits)
                                                    : originOf(snapshot, op));
  return role == Qt::DisplayRole ? text : plainTip(text);
}

QVariant GapModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
    return {};
  return QStringList{tr("Op"), tr("Verdict"), tr("From")}.value(section);
}

} // namespace stepwell
