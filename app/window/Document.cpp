// The session as a document: its file, whether it has unsaved changes, and its autosaves.
#include "app/window/Document.h"

#include "app/window/Actions.h"
#include "app/window/IrEditing.h"
#include "app/window/Opener.h"
#include "app/window/Restorer.h"
#include "app/window/Saver.h"
#include "core/base/Text.h"
#include "core/session/ModelHash.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/Question.h"

#include <QAction>
#include <QApplication>
#include <QSettings>

namespace stepwell {

Document::Document(Selection &selection, Opener &opener, Saver &saver, const IrEditing &editing,
                   MessageBar &messages, QWidget *window)
    : QObject(window), save(makeAction(this, "save", tr("Save the &Workspace"), "Ctrl+S",
                                       [this] { saveThen(false, [] {}); })),
      saveAs(makeAction(this, "saveAs", tr("Save the Workspace &As…"), "Ctrl+Shift+S",
                        [this] { saveThen(true, [] {}); })),
      recover(makeAction(this, "recover", tr("Recover &Unsaved Work"), {},
                         [this] { recoverAutosave(); })),
      reload(makeAction(this, "reload", tr("Re&load the Model"), "Ctrl+Shift+R",
                        [this] { reloadModel(); })),
      selection(selection), session(selection.session()), opener(opener), saver(saver),
      editing(editing), messages(messages), window(window),
      restorer(new Restorer(session, window)) {
  constexpr int settleMs = 300;
  for (QTimer *timer : {&autosaveTimer, &watchTimer}) {
    timer->setSingleShot(true);
    timer->setInterval(settleMs);
  }
  connect(&autosaveTimer, &QTimer::timeout, this, &Document::writeAutosave);
  connect(&watchTimer, &QTimer::timeout, this, &Document::checkModel);
  connect(&watcher, &QFileSystemWatcher::fileChanged, this, [this] { watchTimer.start(); });
  connect(&opener, &Opener::workspaceWanted, this, &Document::open);
  connect(&opener, &Opener::opened, this, &Document::markSaved);
  connect(&session, &Session::modelChanged, this, &Document::startAnew);
  connect(&session, &Session::routeChanged, this, &Document::showState);
  connect(&session, &Session::rowsChanged, this, [this] {
    if (!autosaveTimer.isActive())
      autosaveTimer.start();
  });
  // An autosave that is still due must be written before another model takes the session over.
  connect(&session, &Session::aboutToOpen, this, &Document::writeAutosave);
  recover->setEnabled(false);
  showState();
}

SavedWorkspace Document::content() const {
  ModelSource model = session.model()->source;
  for (std::string *path : {&model.path, &model.compareWith})
    if (!path->empty())
      *path = QDir::cleanPath(QFileInfo(toQt(*path)).absoluteFilePath()).toStdString();
  return {model, session.modelHash(), session.model()->options, session.branches()};
}

bool Document::modified() const { return session.model() && session.branches().all != unchanged; }

void Document::startAnew() {
  file.clear();
  if (autosaves) {
    autosaves->abandon();
    recover->setEnabled(!autosaves->abandoned().isEmpty());
  }
  watchModel();
  markSaved();
}

void Document::markSaved() {
  unchanged = session.branches().all;
  showState();
  writeAutosave();
}

void Document::showState() {
  for (QAction *action : {save, saveAs, reload})
    action->setEnabled(session.model() != nullptr);
  if (!session.model())
    return;
  const QFileInfo shown(file.isEmpty() ? toQt(content().model.paths().back()) : file);
  QString name = shown.fileName();
  // Nearly every Caffe2 model has this name.
  if (shown.completeBaseName() == "predict_net")
    name.prepend(shown.absoluteDir().dirName() + '/');
  window->setWindowTitle(name.replace("[*]", "[*][*]") + "[*]");
  window->setWindowModified(modified());
}

void Document::keepAutosavesIn(const QString &folder) {
  const QString newest = autosaves.emplace(folder).abandoned().value(0);
  recover->setEnabled(!newest.isEmpty());
  if (newest.isEmpty() || QSettings().value("offeredDraft") == newest)
    return;
  QSettings().setValue("offeredDraft", newest);
  if (const Result<SavedWorkspace> autosave = readWorkspaceFile(newest.toStdString())) {
    messages.addNotes({"Work on " + join(autosave->model.paths(), " and ") + " was left unsaved."});
    messages.offer(recover, tr("Recover"));
  }
}

void Document::writeAutosave() {
  if (!autosaves)
    return;
  if (!modified())
    return autosaves->discard();
  if (const Status written = autosaves->write(content()); !written) {
    autosaves.reset();
    messages.report(Error{"Autosave has stopped. " + written.error().message});
  }
}

void Document::replaceAutosave(const QString &former) {
  writeAutosave();
  if (!autosaves || former.isEmpty())
    return;
  QFile::remove(former);
  recover->setEnabled(!autosaves->abandoned().isEmpty());
}

void Document::recoverAutosave() {
  const QString autosave = autosaves ? autosaves->abandoned().value(0) : QString();
  if (autosave.isEmpty())
    return recover->setEnabled(false);
  messages.clear();
  restorer->open(autosave.toStdString(), true, [this, autosave](const Status &status) {
    if (!status)
      return messages.report(status);
    unchanged.clear();
    showState();
    replaceAutosave(autosave);
    catchUp(messages.reporter());
  });
}

void Document::open(const QString &path, bool attended, const Session::Then &then) {
  restorer->open(path.toStdString(), attended, [=, this](const Status &status) {
    if (!status)
      return then(status);
    setFile(QFileInfo(path).absoluteFilePath());
    if (attended)
      opener.remember(file);
    markSaved();
    // A model that was located anew or accepted as changed, or passes turned off, want saving.
    if (const Result<SavedWorkspace> saved = readWorkspaceFile(path.toStdString())) {
      const SavedWorkspace now = content();
      const bool sameModel = saved->modelHash == now.modelHash && saved->model == now.model;
      unchanged = sameModel ? saved->branches.all : std::vector<Branch>();
      showState();
    }
    catchUp(then);
  });
}

void Document::reloadModel(const Notes &notes) {
  messages.clear();
  writeAutosave();
  const QString autosave = autosaves ? autosaves->current() : QString();
  restorer->restore(
      content(), [this, notes, autosave, place = selection.markPlace(),
                  kept = std::tuple(file, unchanged, session.modelHash())](const Status &status) {
        if (!status)
          return messages.report(status);
        const auto &[path, branches, hash] = kept;
        setFile(path);
        unchanged = branches;
        if (!file.isEmpty() && hash != session.modelHash())
          unchanged.clear();
        showState();
        replaceAutosave(autosave);
        messages.addNotes(notes);
        selection.runAndReturn(place, session.entriesOnceRun(), messages.reporter());
      });
}

void Document::catchUp(const Session::Then &then) {
  selection.runTo(session.entriesOnceRun(), then);
}

void Document::setFile(const QString &path) {
  file = path;
  saver.noteWorkspace(path.toStdString());
}

void Document::saveTo(const QString &path, bool agreed, const std::function<void()> &then) {
  InputFiles inputs = saver.inputs();
  std::erase_if(inputs, [](const InputFile &input) { return input.role == InputRole::Workspace; });
  const auto outputs = std::make_shared<OutputFiles>(std::move(inputs));
  const std::string name = path.toStdString();
  if (const Status made = outputs->addContent(name, workspaceText(name, content())); !made)
    return messages.report(made);
  auto commit = [=, this] {
    if (const Status written = outputs->commit(); !written)
      return messages.report(written);
    setFile(path);
    opener.remember(path);
    markSaved();
    then();
  };
  agreed ? commit() : saver.confirm(*outputs, commit);
}

void Document::saveThen(bool askForPath, const std::function<void()> &then) {
  if (!askForPath && !file.isEmpty())
    return saveTo(file, true, then);
  const QFileInfo like(file.isEmpty() ? toQt(content().model.paths().back()) : file);
  auto chosen = [this, then](const QString &path) {
    // The suffix is what tells a workspace from a model.
    saveTo(path.endsWith(workspaceSuffix) ? path : path + workspaceSuffix, false, then);
  };
  chooseNewFile(window, tr("Save the Workspace"), like.path(), like.completeBaseName(),
                QString(workspaceSuffix).mid(1), chosen,
                tr("Workspaces (*%1)").arg(workspaceSuffix));
}

bool Document::mayClose() {
  if (!modified()) {
    writeAutosave();
    return true;
  }
  auto close = [this] {
    markSaved();
    QTimer::singleShot(0, window, &QWidget::close);
  };
  ask(window, tr("Save the workspace?"), tr("Its pipelines, branches or edits have changed."),
      {{tr("Save"), [this, close] { saveThen(false, close); }}, {tr("Discard"), close}});
  return false;
}

void Document::watchModel() {
  if (!watcher.files().isEmpty())
    watcher.removePaths(watcher.files());
  if (const QStringList files = hashedFiles(session.model()->source, session.environment().limits);
      !files.isEmpty())
    watcher.addPaths(files);
}

bool Document::hasEdits() const {
  return editing.hasLooseText() ||
         std::ranges::any_of(session.branches().all, [](const Branch &branch) {
           return std::ranges::any_of(branch.route.pipeline, &Entry::edit);
         });
}

void Document::checkModel() {
  // Reloading would cancel the work in hand, or pull the steps from under a dialog.
  auto mustWait = [this] {
    return !session.ready() || QApplication::activeModalWidget() != nullptr;
  };
  if (mustWait())
    return watchTimer.start();
  // The search for fixes would keep this waiting. It goes on afterwards.
  session.jobs().interruptIdleJobs();
  // A file that was replaced is no longer watched.
  watchModel();
  session.jobs().submit(
      {},
      [source = session.model()->source](Workspace &open, const Cancellation &cancel) {
        return modelHash(source, open.limits(), cancel);
      },
      [this, mustWait, model = session.model()](const std::string &hash) {
        if (model != session.model() || hash == session.modelHash())
          return;
        if (hash.empty())
          return messages.addNotes({"The model is gone from " + model->file.path() +
                                    ". The steps still show it as it was."});
        if (hasEdits()) {
          messages.addNotes({"The model has changed on disk. The steps still show it as it was, "
                             "since your edit of the IR may not fit the new one."});
          messages.offer(reload, tr("Reload"));
        } else if (mustWait()) {
          watchTimer.start();
        } else {
          reloadModel({"The model changed on disk, and was reloaded."});
        }
      });
}

} // namespace stepwell
