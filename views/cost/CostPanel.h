// What the selected step costs, in total and by layer.
#pragma once

#include "core/analysis/cost/Cost.h"
#include "core/workspace/Step.h"

#include <QWidget>

class QLabel;
class QSortFilterProxyModel;
class QTreeView;

namespace stepwell {

class Background;
class CostModel;
class MessageBar;
class Selection;

class CostPanel : public QWidget {
  Q_OBJECT
public:
  CostPanel(Selection &selection, MessageBar &messages, QWidget *parent = nullptr);

private:
  /// Runs the pipeline to its end, and times the program.
  void measure();
  void count();
  void present(const SnapshotPtr &snapshot, const Cost &cost);
  void markSelectedOp();
  void choose(const QModelIndex &index);

  Selection &selection;
  MessageBar &messages;
  QLabel *totals;
  QLabel *notes;
  QTreeView *table;
  CostModel *model;
  QSortFilterProxyModel *sorted;
  Background *background;
  /// What the table is of.
  SnapshotPtr shown;
  /// The table and the selection are being brought in line.
  bool following = false;
};

} // namespace stepwell
