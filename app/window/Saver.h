// Puts the files that the window writes in their places: never over an input, and over any other
// file only once the user has agreed.
#pragma once

#include "core/base/OutputFiles.h"
#include "core/session/Session.h"

#include <QObject>

namespace stepwell {

class MessageBar;

class Saver : public QObject {
  Q_OBJECT
public:
  /// Runs on the worker thread, and adds its files to the outputs.
  using Export = std::function<Result<Notes>(Workspace &, OutputFiles &, const Cancellation &)>;

  Saver(Session &session, MessageBar &messages, QWidget *window);

  /// Each is an input until another model is opened.
  void notePreset(const std::string &name) { preset = name; }
  void noteWorkspace(const std::string &path) { workspace = path; }
  /// All that the session has read, with its workspace file.
  InputFiles inputs() const;

  /// Makes the files in a job with this title, and reports how that went.
  void exportFiles(const QString &title, const Export &make);
  /// Calls `then` at once if the outputs replace no file, and else only if the user agrees.
  void confirm(const OutputFiles &outputs, const std::function<void()> &then);

private:
  /// Reads the disk, and can be called on any thread.
  std::function<InputFiles()> inputLister() const;

  Session &session;
  MessageBar &messages;
  QWidget *window;
  std::string preset, workspace;
};

} // namespace stepwell
