// The diff against the step before, under a summary of it.
#pragma once

#include "core/analysis/diff/DiffSummary.h"
#include "views/code/CodePanel.h"

class QLabel;
class QMenu;
class QToolButton;

namespace stepwell {

class DiffPanel : public CodePanel {
  Q_OBJECT
public:
  explicit DiffPanel(Selection &selection, QWidget *parent = nullptr);

  /// Checkable, and remembered.
  QAction *sideBySide() const { return twoSides; }
  /// Lists every kind of op that came or went. Choosing one finds it.
  void showKinds();

private:
  void summarizeStep();
  void listKinds(QMenu &menu);

  QAction *twoSides;
  QLabel *counts;
  QLabel *came;
  QLabel *went;
  QToolButton *kinds;
  DiffSummary summary;
};

} // namespace stepwell
