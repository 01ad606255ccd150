// Takes a model from a path to an open session with a pipeline, asking only what it must.
#include "app/window/Opener.h"

#include "app/window/Actions.h"
#include "app/window/TypedModules.h"
#include "core/formats/Formats.h"
#include "core/formats/SplitFile.h"
#include "core/formats/Unsupported.h"
#include "core/pipeline/Presets.h"
#include "core/plan/InputSteps.h"
#include "core/workspace/OpenDump.h"
#include "core/workspace/Samples.h"
#include "views/common/MessageBar.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/ImportDialog.h"
#include "views/dialogs/Question.h"

#include <QDir>
#include <QMenu>
#include <QSettings>

namespace stepwell {
namespace {

constexpr int recentKept = 10;

bool hasDynamicDimension(const OpenModel &model) {
  return std::ranges::any_of(model.inputs, [](const proto::TensorInfo &input) {
    return !input.ranked() || std::ranges::count(input.shape(), -1) > 0;
  });
}

/// Whether planning can have failed only for what the model's inputs leave dynamic.
bool namesRealPreset(const WindowRequest &request) {
  return request.pipeline.empty() && (request.preset.empty() || findPreset(request.preset)) &&
         (request.target.empty() || findTarget(request.target));
}

QString lastFolder() { return QFileInfo(Opener::recentFiles().value(0)).path(); }

std::vector<Choice> choicesOf(const std::vector<FilePart> &parts) {
  std::vector<Choice> choices;
  for (const FilePart &part : parts) {
    QString detail = QObject::tr("from line %1").arg(part.line);
    if (!part.functions.empty())
      detail += ": @" + toQtList(part.functions).join(", @");
    choices.push_back({toQt(part.name), detail});
  }
  return choices;
}

} // namespace

Opener::Opener(Session &session, MessageBar &messages, QWidget *window)
    : QObject(window),
      newModule(makeAction(this, "newModule", tr("&New"), "Ctrl+N", [this] { beginModule(); })),
      openFile(makeAction(
          this, "openFile", tr("&Open a Model or a Workspace…"), "Ctrl+O",
          [this] {
            chooseFile(this->window, tr("Open a Model or a Workspace"), lastFolder(),
                       std::bind_front(&Opener::openPath, this));
          },
          "open")),
      openFolder(makeAction(this, "openFolder", tr("Open a Model or Dump &Folder…"), "Ctrl+Shift+O",
                            [this] {
                              chooseFolder(this->window,
                                           tr("Open a Model's Folder or a Folder of Dumps"),
                                           lastFolder(), std::bind_front(&Opener::openPath, this));
                            })),
      compareFiles(makeAction(this, "compareFiles", tr("&Compare Two Files…"), {},
                              [this] { browseToCompare(); })),
      importOptions(
          makeAction(this, "importOptions", tr("&Import Options…"), "Ctrl+I",
                     [this] { askForOptions(currentRequest(), *this->session.model(), {}); })),
      recentMenu(new QMenu(tr("Open &Recent"), window)), session(session), messages(messages),
      window(window) {
  openFile->setIconText(tr("Open"));
  importOptions->setEnabled(false);
  recentMenu->setEnabled(!recentFiles().isEmpty());

  connect(&session, &Session::modelChanged, this, [this] {
    const OpenModel &model = *this->session.model();
    importOptions->setEnabled(!model.info.signatures().empty() || !model.parts.empty());
  });
  connect(&session, &Session::routeChanged, this, [this] { untouchedPreset.reset(); });
  connect(recentMenu, &QMenu::aboutToShow, this, [this] {
    recentMenu->clear();
    for (const QString &path : recentFiles())
      recentMenu->addAction(QString(path).replace('&', "&&"), this,
                            [this, path] { openPath(path); });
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

void Opener::openPath(const QString &path) { open({.source = path.toStdString()}); }

void Opener::openSample(const Sample &sample) {
  open({.source = sample.path, .preset = sample.preset, .pipeline = sample.pipeline});
}

void Opener::openText(const QString &text) {
  if (const Result<std::string> path = keepAsFile(text, "pasted"))
    open({.source = *path});
  else
    messages.report(path.error());
}

void Opener::beginModule() {
  messages.clear();
  const Result<std::string> path = keepAsFile("module {\n}\n", "untitled");
  if (!path)
    return messages.report(path.error());
  session.open(*path, {}, [this](const Status &status) {
    messages.report(status);
    if (status)
      emit begun();
  });
}

void Opener::browseToCompare() {
  chooseFile(window, tr("Compare Two Files: Choose the First"), lastFolder(),
             [this](const QString &first) {
               chooseFile(window, tr("Compare %1 With").arg(QFileInfo(first).fileName()),
                          QFileInfo(first).path(), [this, first](const QString &second) {
                            open({.source = {first.toStdString(), second.toStdString()}});
                          });
             });
}

bool Opener::openedAsWorkspace(const WindowRequest &request, bool attended,
                               const Session::Then &then) {
  if (request.source.isComparison() || !isWorkspaceFile(request.source.path))
    return false;
  if ((request.preset + request.pipeline + request.target).empty() &&
      request.options.ByteSizeLong() == 0)
    emit workspaceWanted(toQt(request.source.path), attended, then);
  else
    then(Error{"A workspace has its own inputs, pipelines and targets. Open it with no options."});
  return true;
}

void Opener::open(const WindowRequest &request) {
  messages.clear();
  if (openedAsWorkspace(request, true, messages.reporter()))
    return;
  session.open(request.source, request.options, [this, request](const Status &opened) {
    if (!opened)
      return importFailed(request, opened.error());
    if (!request.source.isComparison())
      remember(toQt(session.model()->source.path));
    plan(request, [this, request](const Status &status) {
      emit this->opened();
      planned(request, status);
    });
  });
}

void Opener::openUnattended(const WindowRequest &request, const Session::Then &then) {
  if (openedAsWorkspace(request, false, then))
    return;
  session.open(request.source, request.options, [this, request, then](const Status &imported) {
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
  const WindowRequest request{.source = session.model()->source,
                              .options = session.model()->options,
                              .preset = preset.name()};
  plan(request, [this, request](const Status &status) { planned(request, status); });
}

void Opener::plan(const WindowRequest &request, const Session::Then &then) {
  PlanRequest wanted{.preset = request.preset, .target = request.target};
  if (!request.pipeline.empty())
    wanted.pipeline = request.pipeline;
  // The notes of such a model have said why it takes no passes.
  if (wanted.empty() && session.model()->root->summary.text_only() &&
      asDump(*session.model()) == nullptr)
    return then(Done{});
  emit presetChosen(request.preset);
  session.plan(wanted, [this, then, wanted](const Status &status) {
    if (status && !wanted.pipeline)
      untouchedPreset = wanted.preset;
    then(status);
  });
}

void Opener::planned(const WindowRequest &request, const Status &status) {
  const OpenModel &model = *session.model();
  if (!status && status.error().kind == Error::Kind::BadInput && namesRealPreset(request) &&
      hasDynamicDimension(model) && !model.info.signatures().empty())
    askForOptions(request, model, toQt(status.error().message));
  else
    messages.report(status);
}

void Opener::importFailed(const WindowRequest &request, const Error &error) {
  if (error.kind != Error::Kind::BadInput)
    return messages.report(error);
  session.jobs().submit(
      tr("Reading the model's signatures"),
      [source = request.source](Workspace &workspace, const Cancellation &cancel) {
        return workspace.inspect(source, cancel);
      },
      [this, request, error](const Result<ModelDescription> &model) {
        if (model && (!model->info.signatures().empty() || model->info.meta_graphs_size() > 1))
          askForOptions(request, *model, shortened(error.message, 900));
        else
          messages.report(error);
      });
}

void Opener::askForOptions(const WindowRequest &request, const ModelDescription &model,
                           const QString &reason) {
  if (model.file.format() == proto::DUMP) {
    std::vector<Choice> modules;
    for (const proto::Signature &module : model.info.signatures())
      modules.push_back({toQt(module.name()), {}});
    return askForModule(request, modules, reason.isEmpty() ? tr("The module to open") : reason);
  }
  // Until a part of a split file is chosen, there is nothing else to ask for.
  if (model.needsPart && request.options.inputs().empty())
    return askForModule(
        request, choicesOf(model.parts),
        request.options.signature().empty()
            ? tr("Lines of “// -----” split this file into parts. Choose the one to open.")
            : reason);
  askForInputs(request, model, reason);
}

void Opener::askForInputs(const WindowRequest &request, const ModelDescription &model,
                          const QString &reason) {
  // Parts that were read as one module can each be opened alone too.
  proto::ModelInfo offered = model.info;
  for (const FilePart &part : model.parts)
    if (std::ranges::none_of(model.info.signatures(), [&](const proto::Signature &signature) {
          return namesPart(signature.name(), part);
        }))
      offered.add_signatures()->set_name(part.name);
  auto *dialog = new ImportDialog(offered, formatOf(model.file.format()).entry, request.options,
                                  reason, window);
  connect(dialog, &ImportDialog::chosen, this,
          [this, request](const proto::ImportOptions &options) {
            WindowRequest again = request;
            again.options = options;
            open(again);
          });
  openDialog(dialog);
}

void Opener::askForModule(const WindowRequest &request, const std::vector<Choice> &modules,
                          const QString &question) {
  askWhich(window, tr("Import Options"), question, modules, toQt(request.options.signature()),
           [this, request](const QString &name) {
             WindowRequest again = request;
             again.options.Clear();
             again.options.set_signature(name.toStdString());
             open(again);
           });
}

WindowRequest Opener::currentRequest() const {
  if (asDump(*session.model()) != nullptr)
    return {.source = session.model()->source, .options = session.model()->options};
  const Route &route = session.route();
  WindowRequest request{.source = session.model()->source,
                        .options = session.model()->options,
                        .preset = untouchedPreset.value_or(""),
                        .target = route.target != nullptr ? route.target->name() : ""};
  if (!untouchedPreset) {
    // The shapes are about to be chosen anew, so the step that pins them is planned anew too.
    Pipeline passes = route.pipeline;
    std::erase_if(passes, pinsShapes);
    // An edit of the IR would not fit the new import.
    passes.erase(std::ranges::find_if(passes, &Entry::edit), passes.end());
    request.pipeline = toText(passes);
  }
  return request;
}

} // namespace stepwell
