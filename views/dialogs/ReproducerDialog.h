// Asks what a reproducer should hold, and in which form.
#pragma once

#include "core/export/Reproducer.h"

#include <QDialog>

class QButtonGroup;
class QCheckBox;
class QRadioButton;

namespace stepwell {

class ReproducerDialog : public QDialog {
  Q_OBJECT
public:
  /// `pass` names the selected step, and is empty if that is no pass that has run.
  ReproducerDialog(const QString &pass, bool reduce, QWidget *parent);

  bool wholePipeline() const;
  bool reduces() const;
  const ReproducerFormat &format() const;
  ReproducerOptions options() const;

private:
  QRadioButton *whole;
  QButtonGroup *formats;
  QCheckBox *reduction;
  QCheckBox *weights;
};

} // namespace stepwell
