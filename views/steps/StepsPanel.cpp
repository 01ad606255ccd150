// The branches, the list of the current one's steps, and its text form.
#include "views/steps/StepsPanel.h"

#include "views/common/Selection.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/steps/PipelineEditor.h"
#include "views/steps/StepsView.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QSplitter>
#include <QToolButton>

namespace stepwell {

StepsPanel::StepsPanel(Selection &selection, QWidget *parent)
    : QWidget(parent), list(new StepsView(selection)),
      text(new PipelineEditor(selection.session())),
      hideUnchanged(makeSwitch(this, "hideUnchanged", "filter",
                               tr("&Hide Steps that Changed Nothing"), "Ctrl+H")),
      showText(makeSwitch(this, "showPipelineText", "lines", tr("Pipeline as &Text"), "Ctrl+T")),
      branches(new QComboBox), buttons(new QHBoxLayout) {
  branches->setObjectName("branches");
  branches->setAccessibleName(tr("Branch"));
  branches->setToolTip(tr("The branch whose steps are listed"));
  branches->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  QSplitter *splitter = splitPanes(Qt::Vertical, {list, text});
  text->hide();
  QBoxLayout *column = tightColumn(this);
  QBoxLayout *strip = addStrip(column);
  strip->addWidget(branches, 1);
  strip->addSpacing(4);
  strip->addLayout(buttons);
  strip->addWidget(toolButton(hideUnchanged));
  strip->addWidget(toolButton(showText));
  column->addWidget(splitter, 1);
  setFocusProxy(list);

  connect(hideUnchanged, &QAction::toggled, list, &StepsView::setHidesUnchanged);
  connect(showText, &QAction::toggled, text, &QWidget::setVisible);
  connect(showText, &QAction::triggered, this,
          [this](bool on) { (on ? static_cast<QWidget *>(text) : list)->setFocus(); });
  rememberSwitch(hideUnchanged);
  rememberSwitch(showText);

  Session &session = selection.session();
  // Queued, as the selection hears of a new pipeline before the text does.
  connect(
      &selection, &Selection::entryChanged, this,
      [this, &selection] { text->showEntry(selection.entry().value_or(0)); }, Qt::QueuedConnection);
  connect(branches, &QComboBox::activated, this, &StepsPanel::branchChosen);
  connect(&session.jobs(), &JobQueue::activityChanged, this,
          [this, &session] { branches->setEnabled(session.ready()); });
  connect(&session, &Session::routeChanged, this, [this, &session] {
    const Branches now = session.branches();
    branches->clear();
    for (const Branch &branch : now.all)
      branches->addItem(toQt(branch.name));
    branches->setCurrentIndex(static_cast<int>(now.current));
  });
}

void StepsPanel::addButton(QAction *action) { buttons->addWidget(toolButton(action)); }

} // namespace stepwell
