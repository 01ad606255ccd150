// The two tables of the metadata audit: the shares by step, and one step's ops that lack a field.
#pragma once

#include "core/workspace/Audit.h"

#include <QAbstractTableModel>

namespace stepwell {

using Audits = std::shared_ptr<const std::vector<StepAudit>>;

/// A row for the first step and for each that changed the module.
class ShareModel : public QAbstractTableModel {
public:
  enum Column : uint8_t { Pass, Ops, OpType, OpName, Source, Apart, ColumnCount };
  using QAbstractTableModel::QAbstractTableModel;

  void show(Audits audited);
  size_t stepAt(int row) const { return steps[row]; }
  /// The row of the step, or of the last change before it.
  int rowOf(size_t step) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  Audits audits;
  std::vector<size_t> steps;
};

/// The latest losses come first.
class GapModel : public QAbstractTableModel {
public:
  enum Column : uint8_t { Op, Why, Layer, ColumnCount };
  using QAbstractTableModel::QAbstractTableModel;

  /// Null `audited` empties the table.
  void show(Audits audited, size_t step, MetadataField lacking);
  uint32_t opAtRow(int row) const { return ops[row]; }
  /// -1 if the op has the field.
  int rowOf(uint32_t op) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  const Verdict &verdictOf(uint32_t op) const { return (*audit->verdicts)[op].of(field); }

  Audits audits;
  const StepAudit *audit = nullptr;
  MetadataField field = MetadataField::OpName;
  std::vector<uint32_t> ops;
};

} // namespace stepwell
