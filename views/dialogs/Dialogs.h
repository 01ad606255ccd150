// What dialogs share, and those that ask for a path. None blocks, and none answers if cancelled.
#pragma once

#include <QStringList>

#include <functional>

class QDialog;
class QFormLayout;
class QWidget;

namespace stepwell {

/// Opens a dialog over its parent, and deletes it when it closes.
void openDialog(QDialog *dialog);
/// Gives a dialog a form with the usual margins.
QFormLayout *dialogForm(QDialog *dialog);

using WithPath = std::function<void(const QString &path)>;

/// `start` is the folder to start in, and may be empty.
void chooseFile(QWidget *parent, const QString &title, const QString &start, const WithPath &then);
void chooseFolder(QWidget *parent, const QString &title, const QString &start,
                  const WithPath &then);
void chooseFiles(QWidget *parent, const QString &title, const QString &filter,
                 const std::function<void(const QStringList &)> &then);

/// Proposes `stem.suffix` in `start`. A name that is typed without a suffix gets this one.
/// Asking before a file is replaced is left to the caller, who knows all the files that it writes.
void chooseNewFile(QWidget *parent, const QString &title, const QString &start, const QString &stem,
                   const QString &suffix, const WithPath &then, const QString &filter = {});
/// The same, in the folder of the last export.
void chooseExportFile(QWidget *parent, const QString &title, const QString &stem,
                      const QString &suffix, const WithPath &then);

} // namespace stepwell
