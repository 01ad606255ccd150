// What dialogs share, and those that ask for a path.
#include "views/dialogs/Dialogs.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QSettings>
#include <QTreeView>

namespace stepwell {
namespace {

void openFileDialog(QFileDialog *dialog, QFileDialog::FileMode mode, const WithPath &then) {
  dialog->setFileMode(mode);
  if (then)
    QObject::connect(dialog, &QFileDialog::fileSelected, dialog->parent(), then);
  // Where the desktop has no dialog of its own, Qt's is small and clips its sizes and dates.
  dialog->resize(860, 540);
  openDialog(dialog);
  if (const auto *files = dialog->findChild<QTreeView *>()) {
    files->header()->setStretchLastSection(false);
    files->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    files->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  }
}

} // namespace

void openDialog(QDialog *dialog) {
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

QFormLayout *dialogForm(QDialog *dialog) {
  auto *form = new QFormLayout(dialog);
  form->setContentsMargins(18, 16, 18, 14);
  form->setHorizontalSpacing(14);
  form->setVerticalSpacing(10);
  return form;
}

void chooseFile(QWidget *parent, const QString &title, const QString &start, const WithPath &then) {
  openFileDialog(new QFileDialog(parent, title, start), QFileDialog::ExistingFile, then);
}

void chooseFolder(QWidget *parent, const QString &title, const QString &start,
                  const WithPath &then) {
  openFileDialog(new QFileDialog(parent, title, start), QFileDialog::Directory, then);
}

void chooseFiles(QWidget *parent, const QString &title, const QString &filter,
                 const std::function<void(const QStringList &)> &then) {
  auto *dialog = new QFileDialog(parent, title, {}, filter);
  QObject::connect(dialog, &QFileDialog::filesSelected, parent, then);
  openFileDialog(dialog, QFileDialog::ExistingFiles, {});
}

void chooseNewFile(QWidget *parent, const QString &title, const QString &start, const QString &stem,
                   const QString &suffix, const WithPath &then, const QString &filter) {
  auto *dialog = new QFileDialog(parent, title, start, filter);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  dialog->setDefaultSuffix(suffix);
  dialog->selectFile(suffix.isEmpty() ? stem : stem + '.' + suffix);
  openFileDialog(dialog, QFileDialog::AnyFile, then);
}

void chooseExportFile(QWidget *parent, const QString &title, const QString &stem,
                      const QString &suffix, const WithPath &then) {
  chooseNewFile(parent, title, QSettings().value("exportFolder").toString(), stem, suffix,
                [then](const QString &path) {
                  QSettings().setValue("exportFolder", QFileInfo(path).path());
                  then(path);
                });
}

} // namespace stepwell
