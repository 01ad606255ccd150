// The diff between any two steps of any branches.
#include "views/dialogs/CompareDialog.h"

#include "core/session/Comparison.h"
#include "views/code/DiffPanel.h"
#include "views/common/MarkBar.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/graph/GraphPanel.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPointer>
#include <QShortcut>
#include <QTabWidget>

namespace stepwell {

CompareDialog::CompareDialog(const Selection &selected, QWidget *parent)
    : QDialog(parent), session(selected.session()), branches(session.branches()),
      stuck(selected.stuck()), selection(session), status(wrappedLabel({}, "muted")),
      views(new QTabWidget) {
  auto *graph = new GraphPanel(selection);
  graph->showChanges();
  views->setObjectName("compareViews");
  views->addTab(new DiffPanel(selection), tr("Diff"));
  views->addTab(graph, tr("Graph"));
  views->setCornerWidget(new MarkBar(selection));
  new QShortcut(tr("F8"), this, [this] { selection.goToMark(1); });
  new QShortcut(tr("Shift+F8"), this, [this] { selection.goToMark(-1); });
  setWindowTitle(tr("Compare Steps"));
  resize(parent->size() * 0.88);
  auto *row = new QHBoxLayout;
  row->setContentsMargins(12, 10, 12, 10);
  row->setSpacing(6);
  const size_t other = branches.current == 0 ? branches.all.size() - 1 : 0;
  const Pipeline &left = branches.all[other].route.pipeline;
  const auto differing = static_cast<size_t>(
      std::ranges::mismatch(left, session.route().pipeline).in1 - left.begin() + 1);
  const bool twoBranches = other != branches.current;
  before = addSide(row, "before", tr("Before"), other, twoBranches ? differing : 0);
  row->addSpacing(18);
  after = addSide(row, "after", tr("After"), branches.current,
                  twoBranches ? differing : selected.row().entriesDone());
  status->setObjectName("compareStatus");
  status->setAlignment(Qt::AlignCenter);
  QBoxLayout *column = tightColumn(this);
  column->addLayout(row);
  column->addWidget(status, 1);
  column->addWidget(views, 1);
  connect(&session, &Session::modelChanged, this, &QDialog::close);
  compare();
}

CompareDialog::~CompareDialog() { delete views; }

CompareDialog::Side CompareDialog::addSide(QBoxLayout *row, const QString &name,
                                           const QString &title, size_t branch, size_t entries) {
  const Side side{new QComboBox, new QComboBox};
  side.branch->setObjectName(name + "Branch");
  side.branch->setAccessibleName(tr("%1: branch").arg(title));
  side.step->setObjectName(name + "Step");
  side.step->setAccessibleName(tr("%1: step").arg(title));
  side.step->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  side.step->setMaxVisibleItems(25);
  for (const Branch &each : branches.all)
    side.branch->addItem(shortened(each.name, 30));
  side.branch->setCurrentIndex(static_cast<int>(branch));
  listSteps(side, entries);
  row->addWidget(plainLabel(title, "muted"));
  row->addWidget(side.branch);
  row->addWidget(side.step, 1);
  connect(side.branch, &QComboBox::activated, this, [this, side](int index) {
    listSteps(side, branches.all[index].entriesRun);
    compare();
  });
  connect(side.step, &QComboBox::activated, this, &CompareDialog::compare);
  return side;
}

void CompareDialog::listSteps(const Side &side, size_t entries) {
  const Branch &branch = branches.all[side.branch->currentIndex()];
  const Pipeline &pipeline = branch.route.pipeline;
  side.step->clear();
  side.step->addItem(tr("0  Import"), 0);
  ptrdiff_t number = 0;
  for (size_t entry = 0; entry < pipeline.size(); ++entry) {
    const Entry &pass = pipeline[entry];
    if (!pass.enabled)
      continue;
    number += 1 + std::ranges::count(branch.handoffs, entry);
    QString title = QString::number(number) + "  " + entryTitle(pass);
    if (pass.pass() && !pass.pass()->options.empty())
      title += '{' + shortened(pass.pass()->options, 90) + '}';
    if (!pass.stage.empty())
      title += "  ·  " + toQt(pass.stage);
    side.step->addItem(title, static_cast<int>(entry + 1));
    if (entry < entries)
      side.step->setCurrentIndex(side.step->count() - 1);
  }
}

Pipeline CompareDialog::pipelineOf(const Side &side) const {
  const Pipeline &whole = branches.all[side.branch->currentIndex()].route.pipeline;
  return slice(whole, 0, side.step->currentData().toUInt());
}

void CompareDialog::compare() {
  views->hide();
  status->setText(tr("Running the two sides…"));
  status->show();
  session.jobs().submit(
      tr("Comparing"),
      [left = pipelineOf(before), right = pipelineOf(after), stuck = stuck,
       target = branches.all[after.branch->currentIndex()].route.target](
          Workspace &workspace, const Cancellation &cancel) {
        return compareEnds(workspace, left, right, target, stuck, cancel);
      },
      [self = QPointer(this), job = ++newestJob](const Result<StepFactsPtr> &facts) {
        if (!self || self->newestJob != job)
          return;
        if (!facts)
          return self->status->setText(worded(facts.error()));
        self->selection.pin(*facts);
        self->status->hide();
        self->views->show();
      });
}

} // namespace stepwell
