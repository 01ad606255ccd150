// The diff between any two steps of any branches.
#pragma once

#include "views/common/Selection.h"

#include <QDialog>

class QBoxLayout;
class QComboBox;
class QLabel;
class QTabWidget;

namespace stepwell {

/// A step that has not run is run, without a change to the list of steps.
class CompareDialog : public QDialog {
  Q_OBJECT
public:
  /// Starts with the selected step, against the end of another branch or else the import.
  CompareDialog(const Selection &selected, QWidget *parent);
  ~CompareDialog() override;

private:
  struct Side {
    QComboBox *branch = nullptr;
    QComboBox *step = nullptr;
  };

  Side addSide(QBoxLayout *row, const QString &name, const QString &title, size_t branch,
               size_t entries);
  void listSteps(const Side &side, size_t entries);
  Pipeline pipelineOf(const Side &side) const;
  void compare();

  Session &session;
  Branches branches;
  StuckOpsPtr stuck;
  Selection selection;
  Side before;
  Side after;
  QLabel *status;
  QTabWidget *views;
  int newestJob = 0;
};

} // namespace stepwell
