// Asks for which processor a bundle or a shared library is, and for the form of its header.
#pragma once

#include "core/export/ProgramOptions.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLineEdit;

namespace stepwell {

class BundleDialog : public QDialog {
public:
  BundleDialog(ProgramKind kind, QWidget *parent);

  ProgramOptions options() const;

private:
  ProgramKind kind;
  QLineEdit *triple;
  QLineEdit *cpu;
  QComboBox *api;
  QCheckBox *positionIndependent;
};

} // namespace stepwell
