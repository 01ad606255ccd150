// The commands that write a step out as a module or a program.
#include "app/window/ExportActions.h"

#include "app/window/ReproducerActions.h"
#include "app/window/Saver.h"
#include "core/base/Files.h"
#include "core/export/CodeSteps.h"
#include "core/pipeline/Presets.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"
#include "views/dialogs/BundleDialog.h"
#include "views/dialogs/Dialogs.h"

#include <QFileInfo>
#include <QMenu>

namespace stepwell {
namespace {

bool reachedLlvm(const StepPtr &step) {
  const Result<const proto::Target *> llvm = findTarget("llvm");
  return step && step->succeeded() && llvm && isLegal(step->summary, **llvm);
}

constexpr const char *stopsShort =
    "Nothing was exported: the pipeline stops short of the llvm dialect. Fix what Problems lists.";

QString writing(const QString &path) {
  return QObject::tr("Writing %1").arg(QFileInfo(path).fileName());
}

} // namespace

ExportActions::ExportActions(Selection &selection, Saver &saver, MessageBar &messages,
                             QWidget *window)
    : QObject(window), menu(new QMenu(tr("&Export"), window)), selection(selection),
      session(selection.session()), saver(saver), messages(messages), window(window),
      finish(new QAction(this)) {
  menu->setIcon(icon("export"));
  finish->setObjectName("finishAndExport");
  connect(finish, &QAction::triggered, this, [this] {
    if (onFinish)
      std::exchange(onFinish, {})();
  });
  addModuleAction("exportText", tr("This Step as MLIR &Text…"), "mlir", ModuleEncoding::Text);
  addModuleAction("exportBytecode", tr("This Step as MLIR &Bytecode…"), "mlirbc",
                  ModuleEncoding::Bytecode);
  menu->addAction(tr("T&FLite File…"), this, &ExportActions::exportTfliteFile)
      ->setObjectName("exportTflite");
  menu->addAction(tr("&C Source…"), this, &ExportActions::exportC)->setObjectName("exportC");
  menu->addSeparator();
  addProgramAction("exportLlvm", tr("&LLVM IR…"), "ll", ProgramKind::LlvmIr);
  addProgramAction("exportAssembly", tr("&Assembly…"), "s", ProgramKind::Assembly);
  addProgramAction("exportExecutable", tr("&Executable…"), {}, ProgramKind::Executable);
  addProgramAction("exportShared", tr("&Shared Library…"), "so", ProgramKind::SharedLibrary);
  addProgramAction("exportBundle", tr("B&undle…"), "o", ProgramKind::Bundle);
  menu->addSeparator();
  addReproducerActions(*menu, selection, saver, window);

  connect(&session.jobs(), &JobQueue::activityChanged, this, &ExportActions::updateEnabled);
  connect(&selection, &Selection::stepChanged, this, &ExportActions::updateEnabled);
  updateEnabled();
}

void ExportActions::updateEnabled() {
  menu->setEnabled(session.ready());
  for (QAction *action : std::as_const(moduleActions))
    action->setEnabled(selection.row().step != nullptr);
}

void ExportActions::addModuleAction(const char *name, const QString &text, const QString &suffix,
                                    ModuleEncoding encoding) {
  QAction *action = menu->addAction(text, this, [=, this] {
    if (const Status fit = checkModuleExport(*selection.row().step); !fit)
      return messages.report(fit);
    const QString stem = QFileInfo(toQt(session.model()->file.path())).completeBaseName() +
                         "-step" + QString::number(selection.rowIndex());
    askForPath(tr("Export the Module"), stem, suffix,
               [=, this, step = selection.row().step](const QString &path) {
                 writeFiles(writing(path), [=](Workspace &workspace, OutputFiles &outputs,
                                               const Cancellation &cancel) {
                   return exportModule(workspace, step, path.toStdString(), encoding, outputs,
                                       cancel);
                 });
               });
  });
  action->setObjectName(name);
  moduleActions << action;
}

void ExportActions::addProgramAction(const char *name, const QString &text, const QString &suffix,
                                     ProgramKind kind) {
  QAction *action = menu->addAction(text, this, [=, this] {
    if (kind != ProgramKind::Bundle && kind != ProgramKind::SharedLibrary)
      return beginProgram({.kind = kind}, suffix);
    auto *dialog = new BundleDialog(kind, window);

    connect(dialog, &QDialog::accepted, this,
            [=, this] { beginProgram(dialog->options(), suffix); });
    openDialog(dialog);
  });
  action->setObjectName(name);
}

void ExportActions::offerToFinish(std::function<void()> then) {
  onFinish = std::move(then);
  messages.clear();
  messages.addNotes(
      {"The pipeline stops short of the llvm dialect. Stepwell can lower the rest for "
       "the export, and leave your passes as they are."});
  messages.offer(finish, tr("Finish and Export"));
}

void ExportActions::beginProgram(const ProgramOptions &options, const QString &suffix) {
  Route route = session.route();
  if (const Status aimed = aimAtProcessor(route.pipeline, options); !aimed)
    return messages.report(aimed);
  if (route.pipeline != session.route().pipeline)
    session.setRoute(std::move(route));
  else if (reachedLlvm(selection.row().step))
    return askForProgram(options, suffix);
  selection.runTo(SIZE_MAX, [=, this](const Status &status) {
    if (!status)
      return messages.report(status);
    if (reachedLlvm(session.lastStep()))
      return askForProgram(options, suffix);
    if (const Status known = checkProcessor(*session.lastStep()); !known)
      return messages.report(known);
    if (!session.lastStep()->succeeded())
      return messages.report(Error{stopsShort});
    ProgramOptions finishing = options;
    finishing.finish = true;
    offerToFinish([=, this] {
      selection.selectRow(session.lastRun());
      askForProgram(finishing, suffix);
    });
  });
}

void ExportActions::askForProgram(const ProgramOptions &options, const QString &suffix) {
  const StepPtr step = selection.row().step;
  const QString prefix = options.kind == ProgramKind::SharedLibrary ? "lib" : "";
  auto write = [=, this](const QString &path) {
    QString stem = QFileInfo(path).fileName();
    if (!suffix.isEmpty() && stem.endsWith('.' + suffix))
      stem.chop(suffix.size() + 1);
    ProgramOptions named = options;
    named.name = stem.mid(stem.startsWith(prefix) ? prefix.size() : 0).toStdString();
    writeFiles(tr("Compiling %1").arg(toQt(named.name)),
               [=](Workspace &workspace, OutputFiles &outputs, const Cancellation &cancel) {
                 return exportProgram(workspace, step, named, QFileInfo(path).path().toStdString(),
                                      outputs, cancel);
               });
  };
  auto choosePath = [=, this] {
    askForPath(tr("Export the Program"), prefix + "model", suffix, write);
  };
  // The check would finish the lowering, which the export then does again.
  if (options.finish)
    return choosePath();
  session.jobs().submit(
      tr("Checking that the step makes a program"),
      [=](Workspace &workspace, const Cancellation &cancel) {
        return checkProgramExport(workspace, step, options, cancel);
      },
      [this, choosePath](const Status &status) {
        status ? choosePath() : messages.report(status);
      });
}

void ExportActions::askForPath(const QString &title, const QString &name, const QString &suffix,
                               const std::function<void(const QString &)> &write) {
  chooseExportFile(window, title, name, suffix, [this, write](const QString &path) {
    messages.clear();
    write(path);
  });
}

void ExportActions::exportC() {
  selection.runTo(SIZE_MAX, [this](const Status &status) {
    status ? askForProgram({.kind = ProgramKind::CSource}, "c") : messages.report(status);
  });
}

void ExportActions::exportTfliteFile() {
  // Before the converter's last passes, a module can be legal and yet unfit for the runtime.
  if (!isTflite(session.route().target))
    return messages.report(Error{"Nothing was exported. Choose the preset to-tflite first."});
  selection.runTo(SIZE_MAX, [this](const Status &status) {
    const StepPtr step = session.lastStep();
    if (const Status fit = status ? checkTfliteExport(*step) : status; !fit)
      return messages.report(fit);
    askForPath(tr("Export the TFLite File"), "model", "tflite", [=, this](const QString &path) {
      writeFiles(writing(path),
                 [=](Workspace &workspace, OutputFiles &outputs, const Cancellation &cancel) {
                   return exportTflite(workspace, step, path.toStdString(), outputs, cancel);
                 });
    });
  });
}

void ExportActions::writeFiles(const QString &title, const Writer &write) {
  saver.exportFiles(title,
                    [write](Workspace &workspace, OutputFiles &outputs,
                            const Cancellation &cancel) -> Result<Notes> {
                      STEPWELL_CHECK(write(workspace, outputs, cancel));
                      return Notes();
                    });
}

} // namespace stepwell
