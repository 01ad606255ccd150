// The layers of a step and their costs, as a table.
#include "views/cost/CostModel.h"

#include "views/common/Words.h"

#include <QLocale>

namespace stepwell {
namespace {

struct ColumnInfo {
  const char *title;
  const char *tip;
  Figure OpCost::*figure = nullptr;
  std::string (*text)(Figure) = nullptr;
};

constexpr std::array<ColumnInfo, CostModel::ColumnCount> columns{{
    {"#", "The layer's place in the text"},
    {"Layer", "The scope of the model's nodes, or else a line of the source"},
    {"Op", "The layer's costliest op"},
    {"Time", "Measured in one call of the model. Ops that run as one kernel count for the main one",
     &OpCost::milliseconds, timeText},
    {"MACs", "Multiply-accumulates in one call of the model", &OpCost::macs, countText},
    {"Weights", "The constants and variables that this layer is the first to use",
     &OpCost::weightBytes, bytesText},
    {"Peak activations", "The most that is alive, in the whole model, while this layer runs",
     &OpCost::activationBytes, bytesText},
}};

} // namespace

void CostModel::show(SnapshotPtr counted, std::vector<LayerCost> layers) {
  beginResetModel();
  snapshot = std::move(counted);
  rows = std::move(layers);
  largest = {};
  for (const LayerCost &layer : rows)
    for (const ColumnInfo &column : columns)
      if (column.figure)
        largest.*column.figure = larger(largest.*column.figure, layer.cost.*column.figure);
  endResetModel();
}

int CostModel::rowOf(uint32_t op) const {
  if (!snapshot || op >= opCount(*snapshot))
    return -1;
  int found = -1;
  uint32_t first = opAt(*snapshot, op).end();
  for (int row = 0; row < rowCount(); ++row)
    for (const uint32_t member : rows[row].ops)
      if (member >= op && member < first) {
        first = member;
        found = row;
      }
  return found;
}

int CostModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(rows.size());
}

int CostModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant CostModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const LayerCost &layer = rows[index.row()];
  const ColumnInfo &column = columns[index.column()];
  if (role == Qt::TextAlignmentRole && (column.figure || index.column() == Order))
    return QVariant::fromValue(Qt::AlignRight | Qt::AlignVCenter);
  if (!column.figure) {
    if (role == Qt::ToolTipRole)
      return plainTip(toQt(layer.name));
    if (role != Qt::DisplayRole && role != sortRole)
      return {};
    if (index.column() == Order)
      return index.row() + 1;
    return toQt(index.column() == Layer ? layer.name : opName(*snapshot, layer.ops.front()));
  }
  const Figure figure = layer.cost.*column.figure;
  switch (role) {
  case Qt::DisplayRole:
    return figure.none() ? QString() : toQt(column.text(figure));
  case Qt::ToolTipRole:
    if (index.column() == Time)
      return tr("%1 ms").arg(figure.value);
    return figure.exact() ? QLocale(QLocale::English).toString(figure.value, 'f', 0)
                          : tr("Not exact: see the note above the table.");
  case sortRole:
    return figure.value;
  case barRole:
    return figure.value > 0 ? figure.value / (largest.*column.figure).value : 0.0;
  default:
    return {};
  }
}

QVariant CostModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount ||
      (role != Qt::DisplayRole && role != Qt::ToolTipRole))
    return {};
  return tr(role == Qt::DisplayRole ? columns[section].title : columns[section].tip);
}

} // namespace stepwell
