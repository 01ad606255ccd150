// Lets the user find a pass in the catalogue, or paste some.
#pragma once

#include "core/session/Session.h"

#include <QDialog>

class QCheckBox;
class QLabel;
class QLineEdit;
class QTextBrowser;
class QTreeView;

namespace stepwell {

class PassListModel;
class PassTrials;

class PassDialog : public QDialog {
  Q_OBJECT
public:
  /// The session must have its catalogue.
  PassDialog(Session &session, const StepRow &after, QWidget *parent);

  /// Keeps the dialog open, with what was typed, so that the user can put it right.
  void showError(const QString &message);

signals:
  /// The text is for the planner. The receiver closes the dialog, or shows an error in it.
  void submitted(const QString &text);

protected:
  void keyPressEvent(QKeyEvent *event) override;

private:
  void search();
  void showTrials();
  void showPass();
  void submit();

  PassListModel *model;
  PassTrials *trials;
  QCheckBox *effective;
  QLabel *progress;
  QLineEdit *query;
  QTreeView *list;
  QTextBrowser *details;
  QLineEdit *options;
  QLabel *error;
  QPushButton *add = nullptr;
};

} // namespace stepwell
