// The layers of a step and their costs, as a table.
#pragma once

#include "core/analysis/cost/Cost.h"
#include "core/workspace/Step.h"

#include <QAbstractTableModel>

namespace stepwell {

class CostModel : public QAbstractTableModel {
public:
  enum Column : uint8_t { Order, Layer, Op, Time, Macs, Weights, Activations, ColumnCount };
  static constexpr int sortRole = Qt::UserRole;
  /// The figure as a share of its column's largest. Not set in the columns of words.
  static constexpr int barRole = Qt::UserRole + 1;

  using QAbstractTableModel::QAbstractTableModel;

  void show(SnapshotPtr counted, std::vector<LayerCost> layers);
  const LayerCost &layerAt(int row) const { return rows[row]; }
  /// The row that has the op, or else one nested in it; -1 if there is none.
  int rowOf(uint32_t op) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  SnapshotPtr snapshot;
  std::vector<LayerCost> rows;
  OpCost largest;
};

} // namespace stepwell
