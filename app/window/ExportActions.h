// The commands that write a step out as a module, a program or a reproducer.
#pragma once

#include "core/explain/reduce/Reduce.h"
#include "core/export/Export.h"
#include "core/export/Reproducer.h"

#include <QObject>

#include <optional>

class QMenu;

namespace stepwell {

class MessageBar;
class Selection;
class Session;

class ExportActions : public QObject {
  Q_OBJECT
public:
  ExportActions(Selection &selection, MessageBar &messages, QWidget *window);

  QMenu *const menu;

private:
  using Written = Result<std::vector<std::string>>;

  void addModuleAction(const char *name, const QString &text, const QString &suffix,
                       ModuleEncoding encoding);
  void addProgramAction(const char *name, const QString &text, const QString &suffix,
                        ProgramKind kind);
  void askForProgram(const ProgramOptions &options, const QString &suffix);
  void addReproducerAction(const char *name, const QString &text, bool reduce);
  void writeReproducer(const Scenario &scenario, ReproducerKind kind,
                       const std::optional<ReduceOptions> &reduction, const QString &path);
  void askForPath(const QString &title, const QString &name, const QString &suffix,
                  const std::function<void(const QString &)> &write);
  /// Compiles the selected step if it has reached LLVM, and else runs the pipeline to its end
  /// first.
  void writeProgram(const ProgramOptions &options, const QString &folder);
  /// Runs the pipeline to its end first.
  void writeTflite(const QString &path);
  void report(const Written &written);
  void updateEnabled();

  Selection &selection;
  Session &session;
  MessageBar &messages;
  QWidget *window;
  QList<QAction *> moduleActions;
};

} // namespace stepwell
