// The selected step's problems, under a sentence that sums them up. Where a run is stuck, their
// causes and fixes stand beside them.
#pragma once

#include "core/session/Advisor.h"
#include "core/session/StepFacts.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeView;

namespace stepwell {

class CauseView;
class FixList;
class ProblemsModel;
class Selection;

class ProblemsPanel : public QWidget {
  Q_OBJECT
public:
  ProblemsPanel(Selection &selection, Advisor &advisor, QAction *findRoute,
                QWidget *parent = nullptr);

  QSize sizeHint() const override { return {600, 150}; }

signals:
  void fixChosen(const stepwell::Fix &fix);
  /// Causes need more room than a list of ops, until the target is reached.
  void wantsRoom(bool wanted);

protected:
  void changeEvent(QEvent *event) override;

private:
  void refresh();
  void showProblems();
  void showOp();
  void choose(const QModelIndex &index);

  Selection &selection;
  Advisor &advisor;
  ProblemsModel *model;
  QTreeView *tree;
  CauseView *cause;
  FixList *fixes;
  QLabel *symbol;
  QLabel *summary;
  QPushButton *showStuck;
  StepFactsPtr facts;
  std::shared_ptr<const Diagnosis> diagnosis;
  bool choosing = false;
  bool hasRoom = false;
};

} // namespace stepwell
