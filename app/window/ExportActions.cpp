// The commands that write a step out as a module, a program or a reproducer.
#include "app/window/ExportActions.h"

#include "core/export/CodeSteps.h"
#include "core/workspace/IrEdit.h"
#include "core/workspace/Presets.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"
#include "views/dialogs/BundleDialog.h"
#include "views/dialogs/ReproducerDialog.h"

#include <QFileDialog>
#include <QMenu>
#include <QSettings>

#include <format>

namespace stepwell {
namespace {

bool reachedLlvm(const StepPtr &step) {
  const Result<const proto::Target *> llvm = findTarget("llvm");
  return step && step->succeeded() && llvm && illegalOps(*step->snapshot, **llvm).empty();
}

Result<WrittenReproducer> reduceAndExport(Workspace &workspace, const Scenario &scenario,
                                          const ReduceOptions &options, ReproducerKind kind,
                                          const std::string &path, JobQueue &jobs,
                                          const Cancellation &cancel) {
  auto progressed = [&](const ReduceProgress &now) {
    jobs.retitle(
        QObject::tr("Reducing %1: %2 and %3 are left")
            .arg(toQt(now.reduction), countText(now.ops, "op"), countText(now.passes, "pass")));
  };
  STEPWELL_TRY(reduced, reduce(workspace, scenario, options, cancel, progressed));
  STEPWELL_TRY(written, exportReproducer(workspace, reduced.scenario, kind, path, cancel));
  written.notes.insert(written.notes.begin(), reduced.notes.begin(), reduced.notes.end());
  written.notes.insert(
      written.notes.begin(),
      std::format("Reduced to {} and {}. {}",
                  countText(opCount(*reduced.scenario.from->snapshot) - 1, "op").toStdString(),
                  countText(reduced.scenario.pipeline.size(), "pass").toStdString(),
                  reduced.failure));
  return written;
}

} // namespace

ExportActions::ExportActions(Selection &selection, MessageBar &messages, QWidget *window)
    : QObject(window), menu(new QMenu(tr("&Export"), window)), selection(selection),
      session(selection.session()), messages(messages), window(window) {
  menu->setIcon(icon("export"));
  addModuleAction("exportText", tr("This Step as MLIR &Text…"), "mlir", ModuleEncoding::Text);
  addModuleAction("exportBytecode", tr("This Step as MLIR &Bytecode…"), "mlirbc",
                  ModuleEncoding::Bytecode);
  menu->addAction(tr("T&FLite File…"), this,
                  [this] {
                    askForPath(tr("Export the TFLite File"), "model", "tflite",
                               [this](const QString &path) { writeTflite(path); });
                  })
      ->setObjectName("exportTflite");
  menu->addSeparator();
  addProgramAction("exportLlvm", tr("&LLVM IR…"), "ll", ProgramKind::LlvmIr);
  addProgramAction("exportAssembly", tr("&Assembly…"), "s", ProgramKind::Assembly);
  addProgramAction("exportExecutable", tr("&Executable…"), {}, ProgramKind::Executable);
  addProgramAction("exportShared", tr("&Shared Library…"), "so", ProgramKind::SharedLibrary);
  addProgramAction("exportBundle", tr("B&undle…"), "o", ProgramKind::Bundle);
  menu->addSeparator();
  addReproducerAction("exportReproducer", tr("&Reproducer…"), false);
  addReproducerAction("exportReduced", tr("Re&duced Reproducer…"), true);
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
    const QString stem = QFileInfo(toQt(session.model()->file.path())).completeBaseName() +
                         "-step" + QString::number(selection.rowIndex());
    askForPath(tr("Export the Module"), stem, suffix,
               [=, this, step = selection.row().step](const QString &path) {
                 session.jobs().submit(
                     tr("Writing %1").arg(QFileInfo(path).fileName()),
                     [=, file = path.toStdString()](Workspace &workspace,
                                                    const Cancellation &cancel) -> Written {
                       STEPWELL_CHECK(exportModule(workspace, step, file, encoding, cancel));
                       return std::vector{file};
                     },
                     [this](const Written &written) { report(written); });
               });
  });
  action->setObjectName(name);
  moduleActions << action;
}

void ExportActions::addProgramAction(const char *name, const QString &text, const QString &suffix,
                                     ProgramKind kind) {
  QAction *action = menu->addAction(text, this, [=, this] {
    if (kind != ProgramKind::Bundle && kind != ProgramKind::SharedLibrary)
      return askForProgram({.kind = kind}, suffix);
    auto *dialog = new BundleDialog(kind, window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this,
            [=, this] { askForProgram(dialog->options(), suffix); });
    dialog->open();
  });
  action->setObjectName(name);
}

void ExportActions::askForProgram(const ProgramOptions &options, const QString &suffix) {
  const QString prefix = options.kind == ProgramKind::SharedLibrary ? "lib" : "";
  askForPath(tr("Export the Program"), prefix + "model", suffix, [=, this](const QString &path) {
    QString stem = QFileInfo(path).fileName();
    if (!suffix.isEmpty() && stem.endsWith('.' + suffix))
      stem.chop(suffix.size() + 1);
    ProgramOptions named = options;
    named.name = stem.mid(stem.startsWith(prefix) ? prefix.size() : 0).toStdString();
    writeProgram(named, QFileInfo(path).path());
  });
}

void ExportActions::addReproducerAction(const char *name, const QString &text, bool reduce) {
  QAction *action = menu->addAction(text, this, [=, this] {
    const StepPtr step = selection.row().kind == StepKind::Pass ? selection.row().step : nullptr;
    auto *dialog = new ReproducerDialog(step ? toQt(step->pass.name) : QString(), reduce, window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [=, this] {
      const Route &route = session.route();
      Scenario scenario{session.model()->root, route.pipeline, route.target};
      if (dialog->wholePipeline()) {
        // No pass text says what an edit does, so the reproducer starts from the last one's IR.
        for (const StepRow &row : session.rows()) {
          if (row.kind != StepKind::Edit)
            continue;
          if (!row.step || !row.step->succeeded())
            return messages.report(Error{"Run the pipeline past its edits of the IR first."});
          scenario.from = row.step;
          scenario.pipeline.assign(route.pipeline.begin() +
                                       static_cast<ptrdiff_t>(row.entriesDone()),
                                   route.pipeline.end());
        }
        std::erase_if(scenario.pipeline, isEdit);
      } else {
        scenario = scenarioOf(step);
        // Only the last pass is to blame for what is left.
        scenario.target =
            selection.rowIndex() + 1 == session.rows().size() ? route.target : nullptr;
      }
      std::optional<ReduceOptions> reduction;
      if (dialog->reduces())
        reduction.emplace();
      if (const uint32_t op = selection.op(); reduction && op != noIndex &&
                                              selection.rowIndex() == session.lastRun() &&
                                              selection.facts()->marks[op] == OpMark::Illegal)
        reduction->op = opName(selection.facts()->snapshot(), op);
      askForPath(tr("Export the Reproducer"), "reproducer", toQt(dialog->format().suffix).mid(1),
                 [=, this, kind = dialog->format().kind](const QString &path) {
                   writeReproducer(scenario, kind, reduction, path);
                 });
    });
    dialog->open();
  });
  action->setObjectName(name);
}

void ExportActions::writeReproducer(const Scenario &scenario, ReproducerKind kind,
                                    const std::optional<ReduceOptions> &reduction,
                                    const QString &path) {
  session.jobs().submit(
      reduction ? tr("Reducing") : tr("Writing %1").arg(QFileInfo(path).fileName()),
      [=, &jobs = session.jobs(), file = path.toStdString()](Workspace &workspace,
                                                             const Cancellation &cancel) {
        return reduction
                   ? reduceAndExport(workspace, scenario, *reduction, kind, file, jobs, cancel)
                   : exportReproducer(workspace, scenario, kind, file, cancel);
      },
      [this](const Result<WrittenReproducer> &written) {
        if (!written)
          return messages.report(written.error());
        report(written->files);
        messages.addNotes(written->notes);
      });
}

void ExportActions::askForPath(const QString &title, const QString &name, const QString &suffix,
                               const std::function<void(const QString &)> &write) {
  auto *dialog = new QFileDialog(window, title, QSettings().value("exportFolder").toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(suffix);
  dialog->selectFile(suffix.isEmpty() ? name : name + '.' + suffix);
  connect(dialog, &QFileDialog::fileSelected, this, [this, write](const QString &path) {
    QSettings().setValue("exportFolder", QFileInfo(path).path());
    messages.clear();
    write(path);
  });
  dialog->open();
}

void ExportActions::writeProgram(const ProgramOptions &options, const QString &folder) {
  auto compile = [=, this] {
    session.jobs().submit(
        tr("Compiling %1").arg(toQt(options.name)),
        [=, step = selection.row().step](Workspace &workspace, const Cancellation &cancel) {
          return exportProgram(workspace, step, options, folder.toStdString(), cancel);
        },
        [this](const Written &written) { report(written); });
  };
  Route route = session.route();
  if (const Status aimed = aimAtProcessor(route.pipeline, options); !aimed)
    return messages.report(aimed);
  if (route.pipeline != session.route().pipeline)
    session.setRoute(std::move(route));
  else if (reachedLlvm(selection.row().step))
    return compile();
  session.run(SIZE_MAX, [=, this](const Status &status) {
    selection.selectRow(session.lastRun());
    if (!status)
      return messages.report(status);
    if (reachedLlvm(selection.row().step))
      return compile();
    if (const Status known = checkProcessor(*selection.row().step); !known)
      return messages.report(known);
    messages.report(Error{"Nothing was exported: the pipeline stops short of the llvm dialect. Fix "
                          "what Problems lists, or choose Pipeline > Continue from Here With."});
  });
}

void ExportActions::writeTflite(const QString &path) {
  auto write = [=, this] {
    session.jobs().submit(
        tr("Writing %1").arg(QFileInfo(path).fileName()),
        [step = selection.row().step,
         file = path.toStdString()](Workspace &workspace, const Cancellation &cancel) -> Written {
          STEPWELL_CHECK(exportTflite(workspace, step, file, cancel));
          return std::vector{file};
        },
        [this](const Written &written) { report(written); });
  };
  // Before the converter's last passes, a module can be legal and yet unfit for the runtime.
  if (!isTflite(session.route().target))
    return messages.report(Error{"Nothing was exported. Choose the preset To TFLite first."});
  session.run(SIZE_MAX, [=, this](const Status &status) {
    selection.selectRow(session.lastRun());
    status ? write() : messages.report(status);
  });
}

void ExportActions::report(const Written &written) {
  if (!written)
    return messages.report(written.error());
  QStringList paths;
  for (const std::string &path : *written)
    paths << toQt(path);
  messages.addNotes({tr("Wrote %1").arg(paths.join(", ")).toStdString()});
}

} // namespace stepwell
