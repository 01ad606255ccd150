// Lets the user edit a step's IR as text.
#pragma once

#include "core/base/Result.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace stepwell {

class IrDialog : public QDialog {
  Q_OBJECT
public:
  /// Opens at `line`, counted from 0.
  IrDialog(const QString &text, int line, const QString &after, QWidget *parent);

  /// Keeps the dialog open. If the error has a location, goes there.
  void showError(const Error &fault);
  /// Asks first, if that would lose what was typed.
  void reject() override;

signals:
  /// The receiver closes the dialog, or shows an error in it.
  void submitted(const QString &text);

protected:
  void keyPressEvent(QKeyEvent *event) override;

private:
  void goTo(int line, int column);
  void findNext();

  QPlainTextEdit *editor;
  QLineEdit *search;
  QLabel *error;
};

} // namespace stepwell
