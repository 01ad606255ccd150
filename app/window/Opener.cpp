// Takes a model from a path to an open session with a pipeline, asking only what it must.
#include "app/window/Opener.h"

#include "core/import/Foreign.h"
#include "core/import/SplitFile.h"
#include "core/workspace/IrEdit.h"
#include "core/workspace/OpenDump.h"
#include "core/workspace/Presets.h"
#include "views/common/MessageBar.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"
#include "views/dialogs/ImportDialog.h"

#include <QFileDialog>
#include <QInputDialog>
#include <QMenu>
#include <QSettings>

namespace stepwell {
namespace {

constexpr int recentKept = 10;

bool hasOpenDimension(const OpenModel &model) {
  return std::ranges::any_of(model.inputs, [](const proto::TensorInfo &input) {
    return !input.ranked() || std::ranges::count(input.shape(), -1) > 0;
  });
}

/// Whether planning can have failed only for what the model's inputs leave open.
bool namesRealPreset(const WindowRequest &request) {
  return request.pipeline.empty() && (request.preset.empty() || findPreset(request.preset)) &&
         (request.target.empty() || findTarget(request.target));
}

} // namespace

Opener::Opener(Session &session, MessageBar &messages, QWidget *window)
    : QObject(window),
      openFile(new QAction(icon("open"), tr("&Open a Model or a Workspace…"), this)),
      openFolder(new QAction(tr("Open a Model or Dump &Folder…"), this)),
      compareFiles(new QAction(tr("&Compare Two Files…"), this)),
      importOptions(new QAction(tr("&Import Options…"), this)),
      recentMenu(new QMenu(tr("Open &Recent"), window)), session(session), messages(messages),
      window(window) {
  openFile->setIconText(tr("Open"));
  openFile->setShortcut(QKeySequence::Open);
  openFolder->setShortcut(tr("Ctrl+Shift+O"));
  importOptions->setShortcut(tr("Ctrl+I"));
  importOptions->setEnabled(false);
  recentMenu->setEnabled(!recentFiles().isEmpty());

  connect(openFile, &QAction::triggered, this, [this] { browse(false); });
  connect(openFolder, &QAction::triggered, this, [this] { browse(true); });
  compareFiles->setObjectName("compareFiles");
  connect(compareFiles, &QAction::triggered, this, [this] { browseToCompare({}); });
  connect(importOptions, &QAction::triggered, this,
          [this] { askForOptions(currentRequest(), this->session.model()->info, {}); });
  connect(&session, &Session::modelChanged, this,
          [this] { importOptions->setEnabled(!this->session.model()->info.signatures().empty()); });
  connect(&session, &Session::routeChanged, this, [this] { untouchedPreset.reset(); });
  connect(recentMenu, &QMenu::aboutToShow, this, [this] {
    recentMenu->clear();
    for (const QString &path : recentFiles())
      recentMenu->addAction(QString(path).replace('&', "&&"), this,
                            [this, path] { open({.file = path.toStdString()}); });
  });
}

QStringList Opener::recentFiles() { return QSettings().value("recentFiles").toStringList(); }

void Opener::remember(const QString &path) {
  QStringList paths = recentFiles();
  paths.prepend(QDir::cleanPath(QFileInfo(path).absoluteFilePath()));
  paths.removeDuplicates();
  QSettings().setValue("recentFiles", paths.mid(0, recentKept));
  recentMenu->setEnabled(true);
}

void Opener::browse(bool folder) {
  auto *dialog = new QFileDialog(window,
                                 folder ? tr("Open a Model's Folder or a Folder of Dumps")
                                        : tr("Open a Model or a Workspace"),
                                 QFileInfo(recentFiles().value(0)).path());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(folder ? QFileDialog::Directory : QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this,
          [this](const QString &path) { open({.file = path.toStdString()}); });
  dialog->open();
}

void Opener::browseToCompare(const QString &first) {
  auto *dialog =
      new QFileDialog(window,
                      first.isEmpty() ? tr("Compare: the File Before")
                                      : tr("Compare %1 With").arg(QFileInfo(first).fileName()),
                      QFileInfo(first.isEmpty() ? recentFiles().value(0) : first).path());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this, [this, first](const QString &path) {
    if (first.isEmpty())
      return browseToCompare(path);
    open({.file = comparison(first.toStdString(), path.toStdString())});
  });
  dialog->open();
}

bool Opener::openedAsWorkspace(const WindowRequest &request, bool attended,
                               const Session::Then &then) {
  if (!isWorkspaceFile(request.file))
    return false;
  if ((request.preset + request.pipeline + request.target).empty() &&
      request.options.ByteSizeLong() == 0)
    emit workspaceWanted(toQt(request.file), attended, then);
  else
    then(Error{"A workspace has its own inputs, pipelines and targets. Open it with no options."});
  return true;
}

void Opener::open(const WindowRequest &request) {
  messages.clear();
  if (openedAsWorkspace(request, true, [this](const Status &status) { messages.report(status); }))
    return;
  session.open(request.file, request.options, [this, request](const Status &opened) {
    if (!opened)
      return importFailed(request, opened.error());
    if (pathsOf(request.file).size() == 1)
      remember(toQt(pathToReopen(*session.model())));
    plan(request, [this, request](const Status &status) {
      emit this->opened();
      planned(request, status);
    });
  });
}

void Opener::openUnattended(const WindowRequest &request, const Session::Then &then) {
  if (openedAsWorkspace(request, false, then))
    return;
  session.open(request.file, request.options, [this, request, then](const Status &imported) {
    if (!imported)
      return then(imported);
    plan(request, [this, then](const Status &status) {
      emit opened();
      then(status);
    });
  });
}

void Opener::loadPreset(const proto::Preset &preset) {
  messages.clear();
  const WindowRequest request{.file = pathToReopen(*session.model()),
                              .options = session.model()->options,
                              .preset = preset.name()};
  plan(request, [this, request](const Status &status) { planned(request, status); });
}

void Opener::plan(const WindowRequest &request, const Session::Then &then) {
  PlanRequest wanted{.preset = request.preset, .target = request.target};
  if (!request.pipeline.empty())
    wanted.pipeline = request.pipeline;
  session.plan(wanted, [this, then, wanted](const Status &status) {
    if (status && !wanted.pipeline)
      untouchedPreset = wanted.preset;
    then(status);
  });
}

void Opener::planned(const WindowRequest &request, const Status &status) {
  const OpenModel &model = *session.model();
  if (!status && status.error().kind == Error::Kind::BadInput && namesRealPreset(request) &&
      hasOpenDimension(model) && !model.info.signatures().empty())
    askForOptions(request, model.info, toQt(status.error().message));
  else
    messages.report(status);
}

void Opener::importFailed(const WindowRequest &request, const Error &error) {
  if (error.kind != Error::Kind::BadInput)
    return messages.report(error);
  session.jobs().submit(
      tr("Reading the model's signatures"),
      [path = request.file](Workspace &workspace, const Cancellation &cancel) {
        return workspace.inspect(path, cancel);
      },
      [this, request, error](const Result<proto::ModelInfo> &info) {
        if (info && !info->signatures().empty())
          askForOptions(request, *info, shortened(error.message, 900));
        else
          messages.report(error);
      });
}

void Opener::askForOptions(const WindowRequest &request, const proto::ModelInfo &info,
                           const QString &reason) {
  // Until a part of a split file is chosen, there is nothing else to ask for.
  if (isDump(request.file) || (listsOnlyParts(info) && request.options.inputs().empty()))
    return askForModule(request, info, reason);
  auto *dialog = new ImportDialog(info, request.options, reason, window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  connect(dialog, &ImportDialog::chosen, this,
          [this, request](const proto::ImportOptions &options) {
            WindowRequest again = request;
            again.options = options;
            open(again);
          });
  dialog->open();
}

void Opener::askForModule(const WindowRequest &request, const proto::ModelInfo &info,
                          const QString &reason) {
  QStringList names;
  for (const proto::Signature &module : info.signatures())
    names << toQt(module.name());
  auto *dialog = new QInputDialog(window);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Import Options"));
  dialog->setLabelText(
      plainTip(reason.isEmpty() ? tr("The module to open") : withoutFlags(reason)));
  dialog->setOption(QInputDialog::UseListViewForComboBoxItems);
  dialog->setComboBoxItems(names);
  dialog->setTextValue(toQt(request.options.signature()));
  dialog->resize(640, 320);
  connect(dialog, &QInputDialog::textValueSelected, this, [this, request](const QString &name) {
    WindowRequest again = request;
    again.options.Clear();
    again.options.set_signature(name.toStdString());
    open(again);
  });
  dialog->open();
}

WindowRequest Opener::currentRequest() const {
  if (asDump(*session.model()) != nullptr)
    return {.file = pathToReopen(*session.model()), .options = session.model()->options};
  const Route &route = session.route();
  WindowRequest request{.file = pathToReopen(*session.model()),
                        .options = session.model()->options,
                        .preset = untouchedPreset.value_or(""),
                        .target = route.target != nullptr ? route.target->name() : ""};
  if (!untouchedPreset) {
    // The shapes are about to be chosen anew, so the step that pins them is planned anew too.
    Pipeline passes = route.pipeline;
    std::erase_if(passes, [](const PassSpec &pass) { return pass.name == "stepwell-pin-shapes"; });
    // An edit of the IR would not fit the new import.
    passes.erase(std::ranges::find_if(passes, isEdit), passes.end());
    request.pipeline = toText(passes);
  }
  return request;
}

} // namespace stepwell
