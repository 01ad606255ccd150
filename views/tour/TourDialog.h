// The guided tour of the bridge, a chapter at a time.
#pragma once

#include "core/explain/tour/Tour.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QListWidget;
class QPlainTextEdit;

namespace stepwell {

class TourDialog : public QDialog {
  Q_OBJECT
public:
  TourDialog(Tour tour, const QString &model, QWidget *parent);

signals:
  /// The user wants to see the step at which `entries` of the plan have run.
  void stepWanted(const stepwell::Plan &plan, size_t entries);

private:
  QLayout *addChapterView();
  void showChapter(int index);

  Tour tour;
  QString model;
  QListWidget *contents;
  QLabel *title, *purpose, *source;
  QPlainTextEdit *before, *after;
  QLineEdit *command;
  QPushButton *visit, *back, *next;
};

} // namespace stepwell
