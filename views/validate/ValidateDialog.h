// Runs the pipeline to its end, compares its outputs with a reference, and shows where they part.
#pragma once

#include "core/evaluate/Validate.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QLineEdit;
class QSpinBox;
class QTreeWidget;

namespace stepwell {

class ErrorPlot;
class Selection;

class ValidateDialog : public QDialog {
  Q_OBJECT
public:
  ValidateDialog(Selection &selection, QWidget *parent);

  /// Also stops a validation that is at work.
  void reject() override;

private:
  QFormLayout *makeForm();
  Result<ValidateOptions> options() const;
  void start();
  void present(const Result<Validation> &result);
  void listLayers();
  /// Clears the results, and says why there are none.
  void say(const QString &words, const char *role);

  Selection &selection;
  QLineEdit *dataFiles, *expectedFiles, *source, *relative, *absolute, *python;
  QSpinBox *seed;
  QPushButton *run;
  QLabel *verdict, *explanation, *details;
  QTreeWidget *outputs, *layers;
  ErrorPlot *plot;
  Validation shown;
  bool working = false;
};

} // namespace stepwell
