// Takes a pasted command or pipeline, and asks where the user wants to end up.
#pragma once

#include "core/pipeline/PassCatalogue.h"

#include <QDialog>

#include <memory>

class QComboBox;
class QLabel;
class QPlainTextEdit;

namespace stepwell {

class CommandDialog : public QDialog {
  Q_OBJECT
public:
  CommandDialog(std::shared_ptr<const PassCatalogue> catalogue, const QString &text,
                QWidget *parent);

  /// Keeps the dialog open. If the text has retired passes, it offers their successors.
  void showError(const QString &message);

signals:
  /// `target` may be empty. The receiver closes the dialog, or shows an error in it.
  void submitted(const QString &text, const QString &target);

private:
  void submit();
  /// Says what the passes aim at by themselves.
  void showAim();

  std::shared_ptr<const PassCatalogue> catalogue;
  QPlainTextEdit *editor;
  QComboBox *targets;
  QLabel *error;
  QPushButton *run = nullptr;
  QPushButton *update = nullptr;
  QString updatedText;
};

} // namespace stepwell
