// Makes the text in the editor a step of the pipeline, shortly after the typing stops.
#include "app/window/IrEditing.h"

#include "app/window/Actions.h"
#include "core/protocol/Errors.h"
#include "core/protocol/Running.h"
#include "core/session/Comparison.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Words.h"
#include "views/dialogs/Question.h"
#include "views/editor/CodeEdit.h"
#include "views/editor/EditorPane.h"

#include <QAction>
#include <QScopedValueRollback>
#include <QShortcut>

namespace stepwell {
namespace {

Result<Entry> tryEdit(Workspace &workspace, const Pipeline &front, const std::string &text,
                      const Cancellation &cancel) {
  STEPWELL_TRY(from, endOfRun(workspace, front, cancel));
  const Entry edit = IrEdit{fingerprint(from->snapshot->text()), text};
  STEPWELL_TRY(steps, workspace.run(from, {edit}, cancel));
  const Step &step = *steps.back().step;
  if (step.succeeded())
    return edit;
  for (const proto::Diagnostic &said : step.diagnostics)
    if (said.severity() == proto::Diagnostic::ERROR)
      return toError(said);
  return Error{"The engine refused this IR, and gave no reason."};
}

} // namespace

IrEditing::IrEditing(Selection &selection, EditorPane &pane, MessageBar &messages, QWidget *window)
    : QObject(window), toggle(makeAction(
                           this, "editIr", tr("Edit the &IR"), "Ctrl+E",
                           [this] {
                             if (this->pane.isHidden())
                               return open();
                             this->pane.edit->hasFocus() ? close() : this->pane.setFocus();
                           },
                           "pencil")),
      selection(selection), session(selection.session()), pane(pane), messages(messages),
      window(window) {
  constexpr int pauseMs = 400;
  pause.setSingleShot(true);
  pause.setInterval(pauseMs);
  connect(&pause, &QTimer::timeout, this, &IrEditing::apply);
  connect(pane.edit->document(), &QTextDocument::contentsChange, this, [this] {
    if (hasLooseText())
      this->pane.setStatus(tr("Typing…"));
    pause.start();
  });
  new QShortcut(
      tr("Ctrl+Return"), &pane, this,
      [this] {
        settled.clear();
        apply();
      },
      Qt::WidgetWithChildrenShortcut);
  connect(&pane, &EditorPane::closeWanted, this, &IrEditing::close);
  connect(&session, &Session::routeChanged, this, &IrEditing::followRoute);
  connect(&session, &Session::modelChanged, this, [this] {
    if (!hasLooseText())
      hidePane();
  });
  connect(&selection, &Selection::entryChanged, this, &IrEditing::updateEnabled);
  connect(&session.jobs(), &JobQueue::activityChanged, this, [this] {
    updateEnabled();
    if (session.ready() && std::exchange(waiting, false))
      apply();
  });
  updateEnabled();
}

void IrEditing::updateEnabled() {
  const StepRow &row = selection.row();
  toggle->setEnabled(!pane.isHidden() ||
                     (session.ready() && row.step && row.kind != StepKind::Handoff &&
                      !row.step->summary.text_only() && row.step->pass.name != translationPass));
}

void IrEditing::hidePane() {
  pane.hide();
  updateEnabled();
}

bool IrEditing::hasLooseText() const {
  return !pane.isHidden() && pane.edit->toPlainText() != settled;
}

void IrEditing::load(const std::string &text) {
  pane.edit->setPlainText(toQt(text));
  settled = pane.edit->toPlainText();
  pane.edit->clearError();
  pane.setStatus(applied ? tr("Applied") : tr("The pipeline reruns as you type"));
}

void IrEditing::open() {
  const StepRow row = selection.row();
  const Pipeline &pipeline = session.route().pipeline;
  // An edit that is edited again is replaced, and a pass that failed is given other IR.
  const bool inFront = row.kind == StepKind::Edit || !row.step->succeeded();
  front = slice(pipeline, 0, inFront ? row.entry : row.entriesDone());
  applied.reset();
  if (front.size() < pipeline.size() && pipeline[front.size()].edit())
    applied = pipeline[front.size()];
  amends = false;
  const auto before = std::ranges::find_if(
      session.rows().rbegin(), session.rows().rend(), [&](const StepRow &each) {
        return each.kind == StepKind::Import || each.entry < front.size();
      });
  pane.setTitle(tr("Editing the IR after %1").arg(stepTitle(session, *before)));
  load(applied ? applied->edit()->text : row.step->snapshot->text());
  pane.show();
  pane.setFocus();
  if (const uint32_t op = selection.op(); op != noIndex)
    pane.edit->goTo(static_cast<int>(opAt(*row.step->snapshot, op).first_line()), 0);
  if (row.kind == StepKind::Edit && !row.step->succeeded())
    pane.setStatus(tr("Stale. Type, or press Ctrl+Enter, to apply it again"), true);
}

void IrEditing::askToDiscard(const std::function<void()> &then) {
  ask(window, tr("Discard the text in the editor?"), tr("It has not been applied."),
      {{tr("Keep Editing"), [this] { pane.setFocus(); }}, {tr("Discard"), [this, then] {
                                                             hidePane();
                                                             then();
                                                           }}});
}

void IrEditing::close() {
  if (hasLooseText())
    return askToDiscard([] {});
  hidePane();
}

bool IrEditing::mayCloseWindow() {
  if (!hasLooseText())
    return true;
  askToDiscard([this] { QTimer::singleShot(0, window, &QWidget::close); });
  return false;
}

void IrEditing::apply() {
  if (!hasLooseText()) {
    pane.edit->clearError();
    if (!pane.isHidden() && pane.edit->document()->isRedoAvailable())
      pane.setStatus(applied ? tr("Applied") : tr("Unchanged"));
    return;
  }
  waiting = !session.ready();
  if (waiting)
    return;
  const QString text = pane.edit->toPlainText();
  session.jobs().submit(
      tr("Checking the IR"),
      [front = front, typed = text.toStdString()](Workspace &workspace,
                                                  const Cancellation &cancel) {
        return tryEdit(workspace, front, typed, cancel);
      },
      [this, text](const Result<Entry> &edit) {
        if (pane.isHidden() || text != pane.edit->toPlainText())
          return;
        if (edit) {
          settled = text;
          return adopt(*edit);
        }
        const FileLocation &at = edit.error().location;
        pane.setStatus(at.line > 0 ? tr("Error on line %1").arg(at.line) : tr("Not applied"), true);
        // The note stands at its place, and so need not name it.
        QString message = worded(edit.error(), 600);
        const QString place = QString("edit:%1:%2: ").arg(at.line).arg(at.column);
        pane.edit->showError(message.remove(place), static_cast<int>(at.line),
                             static_cast<int>(at.column));
      });
}

void IrEditing::adopt(const Entry &edit) {
  const Pipeline &pipeline = session.route().pipeline;
  const size_t behind = front.size() + (applied ? 1 : 0);
  const size_t ran = session.rows()[session.lastRun()].entriesDone();
  // Passes that have not run stay so, unless none behind the edit has.
  const size_t left = ran > behind && session.lastStep()->succeeded() ? pipeline.size() - ran : 0;
  const bool watchesStep = amends && selection.rowIndex() != session.lastRun();
  const Selection::Place place = selection.markPlace();
  Route route{front, session.route().target};
  route.pipeline.push_back(edit);
  route.pipeline.insert(route.pipeline.end(), pipeline.begin() + static_cast<ptrdiff_t>(behind),
                        pipeline.end());
  const size_t end = route.pipeline.size() - left;
  {
    const QScopedValueRollback guard(adopting, true);
    amends ? session.amendRoute(std::move(route)) : session.setRoute(std::move(route));
  }
  applied = edit;
  pane.edit->clearError();
  pane.setStatus(tr("Applied"));
  messages.clear();
  amends = true;
  selection.runAndReturn(place, end, [this, watchesStep](const Status &status) {
    if (!watchesStep)
      selection.selectRow(session.lastRun());
    messages.report(status);
  });
}

void IrEditing::followRoute() {
  if (adopting || pane.isHidden())
    return;
  amends = false;
  const Pipeline &pipeline = session.route().pipeline;
  const size_t at = front.size();
  const bool editThere = at < pipeline.size() && pipeline[at].edit();
  const auto same = applied ? std::ranges::find(pipeline, *applied) : pipeline.end();
  if (same != pipeline.end()) {
    front = {pipeline.begin(), same};
  } else if (editThere) {
    front = slice(pipeline, 0, at);
    const bool loose = hasLooseText();
    applied = pipeline[at];
    if (!loose)
      load(applied->edit()->text);
  } else if (applied || front != slice(pipeline, 0, at)) {
    // What was being edited is gone. Text that exists nowhere else stays.
    applied.reset();
    front = slice(pipeline, 0, at);
    if (!hasLooseText())
      hidePane();
  }
}

} // namespace stepwell
