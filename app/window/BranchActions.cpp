// The commands that make, change between and compare branches.
#include "app/window/BranchActions.h"

#include "app/window/Actions.h"
#include "core/session/BranchNames.h"
#include "views/common/MessageBar.h"
#include "views/common/Words.h"
#include "views/dialogs/CompareDialog.h"
#include "views/dialogs/Dialogs.h"
#include "views/steps/StepsPanel.h"

#include <QInputDialog>
#include <QMenu>

namespace stepwell {

BranchActions::BranchActions(Selection &selection, StepsPanel &panel, MessageBar &messages,
                             QWidget *window)
    : QObject(window), menu(new QMenu(tr("&Branch"), window)),
      branchHere(makeAction(
          this, "branchHere", tr("&Branch from Here"), "Ctrl+B",
          [this] { branch(this->selection.row().entriesDone()); }, "branch")),
      compare(makeAction(
          this, "compareSteps", tr("&Compare Steps…"), "Ctrl+D",
          [this] { openDialog(new CompareDialog(this->selection, this->window)); }, "compare")),
      selection(selection), session(selection.session()), messages(messages), window(window),
      next(makeAction(this, "nextBranch", tr("&Next Branch"), "Ctrl+PgDown",
                      [this] {
                        const Branches branches = session.branches();
                        switchTo((branches.current + 1) % branches.all.size());
                      })),
      remove(
          makeAction(this, "deleteBranch", tr("De&lete Branch"), {}, [this] { removeCurrent(); })) {
  menu->addActions(
      {branchHere,
       makeAction(this, "duplicateBranch", tr("&Duplicate Branch"), "Ctrl+Shift+B",
                  [this] { branch(session.route().pipeline.size()); }),
       makeAction(this, "renameBranch", tr("&Rename Branch…"), {}, [this] { askForName(); }),
       remove});
  menu->addSeparator();
  menu->addActions({next, compare});
  panel.addButton(branchHere);
  panel.addButton(compare);
  connect(&panel, &StepsPanel::branchChosen, this, &BranchActions::switchTo);
  connect(&session, &Session::routeChanged, this, &BranchActions::updateEnabled);
  connect(&session.jobs(), &JobQueue::activityChanged, this, &BranchActions::updateEnabled);
  updateEnabled();
}

void BranchActions::updateEnabled() {
  const bool several = session.branches().all.size() > 1;
  for (QAction *action : menu->actions())
    action->setEnabled(session.ready() && (several || (action != next && action != remove)));
}

void BranchActions::branch(size_t entries) {
  Branches branches = session.branches();
  Branch made = branches.all[branches.current];
  const bool whole = entries == made.route.pipeline.size();
  made.name = freeName(
      branches, whole ? made.name : "after " + stepTitle(session, selection.row()).toStdString());
  made.route.pipeline.resize(entries);
  branches.current = branches.all.size();
  branches.all.push_back(std::move(made));
  messages.clear();
  session.setBranches(std::move(branches));
}

void BranchActions::switchTo(size_t branch) {
  session.switchTo(branch);
  catchUp();
}

void BranchActions::askForName() {
  auto *dialog = new QInputDialog(window);

  dialog->setWindowTitle(tr("Rename the Branch"));
  dialog->setLabelText(tr("Name"));
  dialog->setTextValue(toQt(session.branch().name));
  connect(dialog, &QInputDialog::textValueSelected, this, [this](const QString &typed) {
    Branches branches = session.branches();
    if (const std::string name = typed.simplified().toStdString();
        !name.empty() && name != session.branch().name)
      branches.all[branches.current].name = freeName(branches, name);
    session.setBranches(std::move(branches));
  });
  openDialog(dialog);
}

void BranchActions::removeCurrent() {
  Branches branches = session.branches();
  branches.all.erase(branches.all.begin() + static_cast<ptrdiff_t>(branches.current));
  branches.current -= branches.current > 0 ? 1 : 0;
  session.setBranches(std::move(branches));
  catchUp();
}

void BranchActions::catchUp() {
  messages.clear();
  selection.runTo(session.entriesOnceRun(), messages.reporter());
}

} // namespace stepwell
