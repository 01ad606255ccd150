// The commands that change steps in place: their order, their options and their IR.
#include "app/window/StepActions.h"

#include "app/window/Actions.h"
#include "core/plan/PassResolver.h"
#include "core/plan/PipelineLines.h"
#include "core/protocol/Errors.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/IrDialog.h"
#include "views/dialogs/OptionsDialog.h"
#include "views/steps/PipelineEditor.h"
#include "views/steps/StepsPanel.h"
#include "views/steps/StepsView.h"

#include <QAction>
#include <QPointer>

namespace stepwell {
namespace {

Pipeline::iterator at(Pipeline &pipeline, size_t entry) {
  return pipeline.begin() + static_cast<ptrdiff_t>(entry);
}

Status tryEdit(Workspace &workspace, const StepPtr &from, const Entry &edit,
               const Cancellation &cancel) {
  STEPWELL_TRY(steps, workspace.run(from, {edit}, cancel));
  const Step &step = *steps.back().step;
  for (const proto::Diagnostic &said : step.diagnostics)
    if (!step.succeeded() && said.severity() == proto::Diagnostic::ERROR)
      return toError(said);
  return step.succeeded() ? Status(Done{})
                          : Error{"The engine refused this IR, and gave no reason."};
}

} // namespace

StepActions::StepActions(Selection &selection, StepsPanel &panel, MessageBar &messages,
                         QWidget *window)
    : QObject(window), selection(selection), session(selection.session()), panel(panel),
      messages(messages), window(window),
      editOptions(
          makeAction(this, "editOptions", tr("Edit &Options…"), "F2", [this] { askForOptions(); })),
      editIr(makeAction(this, "editIr", tr("Edit the &IR…"), "Ctrl+E", [this] { askForIr(); })),
      toggle(
          makeAction(this, "togglePass", tr("&Turn Off"), "Ctrl+/", [this] { toggleSelected(); })),
      moveUp(makeAction(this, "moveUp", tr("&Move Up"), "Ctrl+Shift+Up",
                        [this] {
                          const size_t entry = this->selection.entry().value_or(0);
                          move(entry, entry - 1);
                        })),
      moveDown(makeAction(this, "moveDown", tr("Mo&ve Down"), "Ctrl+Shift+Down", [this] {
        const size_t entry = this->selection.entry().value_or(0);
        move(entry, entry + 2);
      })) {
  connect(panel.list, &StepsView::dragged, this, &StepActions::move);
  connect(panel.text, &PipelineEditor::submitted, this, &StepActions::applyText);
  connect(&selection, &Selection::entryChanged, this, &StepActions::updateEnabled);
  connect(&session.jobs(), &JobQueue::activityChanged, this, &StepActions::updateEnabled);
  updateEnabled();
}

void StepActions::updateEnabled() {
  const Pipeline &pipeline = session.route().pipeline;
  const size_t entry = selection.entry().value_or(SIZE_MAX);
  const Entry *pass = session.ready() && entry < pipeline.size() && !pipeline[entry].dumped()
                          ? &pipeline[entry]
                          : nullptr;
  const proto::PassInfo *info =
      pass != nullptr && session.catalogue() ? session.catalogue()->find(pass->name()) : nullptr;
  const StepRow &row = selection.row();
  editOptions->setEnabled(info != nullptr && !info->options().empty());
  editIr->setEnabled(session.ready() && row.step && row.kind != StepKind::Handoff &&
                     !row.step->summary.text_only() &&
                     (row.step->succeeded() || row.kind == StepKind::Edit));
  toggle->setEnabled(pass != nullptr);
  toggle->setText(pass != nullptr && !pass->enabled ? tr("&Turn On") : tr("&Turn Off"));
  moveUp->setEnabled(pass != nullptr && entry > dumpedCount(pipeline));
  moveDown->setEnabled(pass != nullptr && entry + 1 < pipeline.size());
}

void StepActions::change(Route route, std::optional<size_t> selected, size_t runTo) {
  if (session.lastRun() > 0) {
    // Counted from the end, so that passes that come and go in front do not shift it.
    const size_t done =
        std::max(session.entriesDone(), session.rows()[session.lastRun()].entriesDone());
    const size_t left = session.route().pipeline.size() - done;
    runTo = std::max(runTo, route.pipeline.size() - std::min(left, route.pipeline.size()));
  }
  messages.clear();
  session.setRoute(std::move(route));
  if (selected)
    selection.selectEntry(*selected);
  session.run(runTo, [this, selected](const Status &status) {
    if (!selected || !session.lastStep()->succeeded())
      selection.selectRow(session.lastRun());
    else
      selection.selectEntry(*selected);
    messages.report(status);
  });
}

void StepActions::move(size_t entry, size_t before) {
  if (!session.ready() || before == entry || before == entry + 1 ||
      std::min(entry, before) < dumpedCount(session.route().pipeline))
    return;
  Route route = session.route();
  Pipeline &pipeline = route.pipeline;
  Entry pass = pipeline[entry];
  pipeline.erase(at(pipeline, entry));
  const size_t place = before > entry ? before - 1 : before;
  // Away from its stage, a pass no longer belongs to it.
  if (!(place > 0 && pipeline[place - 1].stage == pass.stage) &&
      !(place < pipeline.size() && pipeline[place].stage == pass.stage))
    pass.stage.clear();
  pipeline.insert(at(pipeline, place), pass);
  change(std::move(route), place);
}

void StepActions::toggleSelected() {
  Route route = session.route();
  const size_t entry = selection.entry().value_or(0);
  route.pipeline[entry].enabled = !route.pipeline[entry].enabled;
  change(std::move(route), entry);
}

void StepActions::askForOptions() {
  const size_t entry = selection.entry().value_or(0);
  const Entry pass = session.route().pipeline[entry];
  const QPointer dialog =
      new OptionsDialog(*session.catalogue()->find(pass.name()), pass.pass()->options, window);

  connect(dialog, &OptionsDialog::submitted, this, [=, this](const QString &options) {
    if (!session.ready())
      return;
    Entry changed = pass;
    changed.pass()->options = options.toStdString();
    session.jobs().submit(
        tr("Checking the options"),
        [changed](Workspace &workspace, const Cancellation &cancel) {
          return resolvePasses(workspace, {changed}, cancel);
        },
        [=, this](const Result<Pipeline> &checked) {
          if (!dialog)
            return;
          if (!checked)
            return dialog->showError(worded(checked.error()));
          dialog->accept();
          Route route = session.route();
          route.pipeline[entry] = changed;
          change(std::move(route), entry);
        });
  });
  openDialog(dialog);
}

void StepActions::askForIr() {
  const StepRow row = selection.row();
  // An edit that is edited again is replaced.
  const bool again = row.kind == StepKind::Edit;
  const StepPtr from = again ? row.step->parent : row.step;
  const size_t entry = again ? row.entry : row.entriesDone();
  const std::string text = row.step->succeeded() ? row.step->snapshot->text()
                                                 : session.route().pipeline[entry].edit()->text;
  const uint32_t op = selection.op();
  const QPointer dialog = new IrDialog(
      toQt(text), op == noIndex ? 0 : static_cast<int>(opAt(*row.step->snapshot, op).first_line()),
      stepTitle(session, session.rows()[selection.rowIndex() - (again ? 1 : 0)]), window);

  connect(dialog, &IrDialog::submitted, this, [=, this](const QString &typed) {
    if (!session.ready())
      return;
    const Entry edit = IrEdit{fingerprint(from->snapshot->text()), typed.toStdString()};
    session.jobs().submit(
        tr("Checking the IR"),
        [from, edit](Workspace &workspace, const Cancellation &cancel) {
          return tryEdit(workspace, from, edit, cancel);
        },
        [=, this](const Status &status) {
          if (!dialog)
            return;
          if (!status)
            return dialog->showError(status.error());
          dialog->accept();
          Route route = session.route();
          if (again)
            route.pipeline.erase(at(route.pipeline, entry));
          route.pipeline.insert(at(route.pipeline, entry), edit);
          change(std::move(route), entry, entry + 1);
        });
  });
  openDialog(dialog);
}

void StepActions::applyText(const QString &text) {
  session.jobs().submit(
      tr("Reading the passes"),
      [lines = text.toStdString(), before = session.route().pipeline](Workspace &workspace,
                                                                      const Cancellation &cancel) {
        return planLines(workspace, lines, before, cancel);
      },
      [this](const Result<Plan> &plan) {
        if (!plan)
          return panel.text->showError(worded(plan.error(), 400));
        const proto::Target *target = session.route().target;
        change({plan->pipeline, target != nullptr ? target : plan->target}, std::nullopt);
        panel.text->revert();
        messages.addNotes(plan->notes);
      });
}

} // namespace stepwell
