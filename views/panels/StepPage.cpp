// The centre of the window: what the selected step is for, over its diff, IR and graph.
#include "views/panels/StepPage.h"

#include "views/code/DiffPanel.h"
#include "views/code/IrPanel.h"
#include "views/common/MarkBar.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/graph/GraphPanel.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabWidget>

namespace stepwell {
namespace {

QWidget *notRunPage(QAction *runToHere) {
  QPushButton *button = buttonFor(runToHere, "primary");
  auto *page = new QWidget;
  auto *column = new QVBoxLayout(page);
  column->setSpacing(12);
  column->addStretch();
  column->addWidget(plainLabel(QObject::tr("This step has not run yet."), "muted"), 0,
                    Qt::AlignCenter);
  column->addWidget(button, 0, Qt::AlignCenter);
  column->addStretch();
  return page;
}

} // namespace

StepPage::StepPage(Selection &selection, QAction *runToHere, QWidget *parent)
    : QWidget(parent), selection(selection), title(new ElidedLabel),
      purpose(plainLabel({}, "muted")), tabs(new QTabWidget), stack(new QStackedWidget) {
  title->setFont(scaledFont(1.25, QFont::DemiBold));
  purpose->setWordWrap(true);
  purpose->setAlignment(Qt::AlignTop);
  // Room for two lines at all times, so that the views stay put from step to step.
  purpose->setMinimumSize(100, 2 * purpose->fontMetrics().lineSpacing());
  auto *header = new QVBoxLayout;
  header->setContentsMargins(14, 9, 14, 0);
  header->setSpacing(3);
  header->addWidget(title);
  header->addWidget(purpose);

  tabs->addTab(new DiffPanel(selection), tr("Diff"));
  tabs->addTab(new IrPanel(selection), tr("IR"));
  tabs->addTab(new GraphPanel(selection), tr("Graph"));
  tabs->setCornerWidget(new MarkBar(selection));
  stack->addWidget(tabs);
  stack->addWidget(notRunPage(runToHere));

  QBoxLayout *column = tightColumn(this);
  column->addLayout(header);
  column->addWidget(stack, 1);

  connect(tabs, &QTabWidget::currentChanged, this, [this](int view) { wanted = View(view); });
  connect(&selection, &Selection::stepChanged, this, &StepPage::showStep);
  connect(&selection, &Selection::entryChanged, this, &StepPage::showPurpose);
}

void StepPage::showView(View view) {
  wanted = view;
  tabs->setCurrentIndex(view);
  tabs->currentWidget()->setFocus();
}

void StepPage::showPurpose() {
  const Pipeline &pipeline = selection.session().route().pipeline;
  const std::optional<size_t> entry = selection.entry();
  purpose->setText(entry && !pipeline[*entry].enabled
                       ? tr("%1 is turned off, so this is the step in front of it.")
                             .arg(entryTitle(pipeline[*entry]))
                       : stepPurpose(selection.session(), selection.row()));
}

void StepPage::showStep() {
  const StepRow &row = selection.row();
  title->setText(stepTitle(selection.session(), row));
  stack->setCurrentIndex(row.step ? 0 : 1);
  const bool noDiff = row.kind == StepKind::Import || (row.step && !row.step->succeeded());
  const QSignalBlocker quiet(tabs);
  tabs->setCurrentIndex(wanted == DiffView && noDiff ? IrView : wanted);
}

} // namespace stepwell
