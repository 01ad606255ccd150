// The session as a document: its file, whether it has unsaved changes, and its autosaves.
#pragma once

#include "core/session/Autosaves.h"
#include "core/session/Session.h"

#include <QFileSystemWatcher>
#include <QTimer>

class QAction;

namespace stepwell {

class IrEditing;
class MessageBar;
class Opener;
class Restorer;
class Saver;
class Selection;

class Document : public QObject {
  Q_OBJECT
public:
  Document(Selection &selection, Opener &opener, Saver &saver, const IrEditing &editing,
           MessageBar &messages, QWidget *window);

  /// From now on, unsaved changes are kept in `folder`. Offers the last that were left there.
  void keepAutosavesIn(const QString &folder);
  /// If there are unsaved changes, says no and asks. It then closes the window itself.
  bool mayClose();

  QAction *const save;
  QAction *const saveAs;
  QAction *const recover;
  QAction *const reload;

private:
  SavedWorkspace content() const;
  bool modified() const;
  void startAnew();
  void markSaved();
  void showState();
  void writeAutosave();
  /// Writes the autosave, and removes an abandoned one of the same work. `former` may be empty.
  void replaceAutosave(const QString &former);
  void open(const QString &path, bool attended, const Session::Then &then);
  void recoverAutosave();
  void reloadModel(const Notes &notes = {});
  /// Runs the branch that was restored as far as it had run.
  void catchUp(const Session::Then &then);
  void saveThen(bool askForPath, const std::function<void()> &then);
  /// `agreed` spares the question whether to replace a file.
  void saveTo(const QString &path, bool agreed, const std::function<void()> &then);
  void setFile(const QString &path);
  void watchModel();
  void checkModel();
  bool hasEdits() const;

  Selection &selection;
  Session &session;
  Opener &opener;
  Saver &saver;
  const IrEditing &editing;
  MessageBar &messages;
  QWidget *window;
  Restorer *restorer;
  /// Empty until the workspace has been saved.
  QString file;
  /// The branches as they were saved or first planned. Empty if what is open was never saved so.
  std::vector<Branch> unchanged;
  std::optional<Autosaves> autosaves;
  QTimer autosaveTimer;
  QFileSystemWatcher watcher;
  QTimer watchTimer;
};

} // namespace stepwell
