// The commands that write a step out as a module or a program.
#pragma once

#include "core/export/Export.h"

#include <QObject>

class QMenu;

namespace stepwell {

class MessageBar;
class Saver;
class Selection;
class Session;

class ExportActions : public QObject {
  Q_OBJECT
public:
  ExportActions(Selection &selection, Saver &saver, MessageBar &messages, QWidget *window);

  QMenu *const menu;

private:
  using Writer = std::function<Status(Workspace &, OutputFiles &, const Cancellation &)>;

  void addModuleAction(const char *name, const QString &text, const QString &suffix,
                       ModuleEncoding encoding);
  void addProgramAction(const char *name, const QString &text, const QString &suffix,
                        ProgramKind kind);
  /// Takes the selected step if it has reached LLVM, and else runs the pipeline to its end. If that
  /// stops short, it offers to finish the lowering.
  void beginProgram(const ProgramOptions &options, const QString &suffix);
  void offerToFinish(std::function<void()> then);
  /// Asks for the file only if the step makes a program, or if its lowering is to be finished.
  void askForProgram(const ProgramOptions &options, const QString &suffix);
  void askForPath(const QString &title, const QString &name, const QString &suffix,
                  const std::function<void(const QString &)> &write);
  // These two run the pipeline to its end first.
  void exportC();
  void exportTfliteFile();
  void writeFiles(const QString &title, const Writer &write);
  void updateEnabled();

  Selection &selection;
  Session &session;
  Saver &saver;
  MessageBar &messages;
  QWidget *window;
  QList<QAction *> moduleActions;
  QAction *finish;
  /// What the offer to finish does.
  std::function<void()> onFinish;
};

} // namespace stepwell
