// The views around the centre of the window, and how much room each gets.
#include "app/window/Docks.h"

#include "app/window/PipelineActions.h"
#include "views/common/Widgets.h"
#include "views/cost/CostPanel.h"
#include "views/lineage/LineagePanel.h"
#include "views/lineage/Overview.h"
#include "views/metadata/AuditPanel.h"
#include "views/panels/Inspector.h"
#include "views/problems/ProblemsPanel.h"
#include "views/problems/RuntimePanel.h"

#include <QAction>
#include <QDockWidget>
#include <QMainWindow>

namespace stepwell {

Docks::Docks(QMainWindow &window, Selection &selection, Advisor &advisor, QWidget *stepsView,
             PipelineActions &pipeline, MessageBar &messages)
    : QObject(&window), window(window) {
  window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  window.setCorner(Qt::BottomRightCorner, Qt::BottomDockWidgetArea);
  window.setTabPosition(Qt::BottomDockWidgetArea, QTabWidget::North);
  steps = add(tr("Steps"), stepsView, Qt::LeftDockWidgetArea);
  inspector = add(tr("Inspector"), new Inspector(selection), Qt::RightDockWidgetArea);

  auto *problemsView = new ProblemsPanel(selection, advisor, pipeline.findRoute);
  problems = addBelow(tr("Problems"), problemsView);
  connect(problemsView, &ProblemsPanel::fixChosen, &pipeline, &PipelineActions::applyFix);
  connect(problemsView, &ProblemsPanel::wantsRoom, this, &Docks::giveProblemsRoom);

  addBelow(tr("Lineage"), new LineagePanel(selection));
  addBelow(tr("Overview"), new Overview(selection));
  addBelow(tr("Cost"), new CostPanel(selection, messages));
  auto *audit = new AuditPanel(selection);
  connect(addBelow(tr("Metadata"), audit), &QDockWidget::visibilityChanged, audit,
          &AuditPanel::setInSight);

  auto *runtimeView = new RuntimePanel(selection);
  runtime = addBelow(tr("Runtime"), runtimeView);
  // Queued, so as to follow the layout that the first model brings.
  connect(runtimeView, &RuntimePanel::applies, this, &Docks::offerRuntime, Qt::QueuedConnection);
}

QDockWidget *Docks::add(const QString &title, QWidget *view, Qt::DockWidgetArea area) {
  auto *dock = new QDockWidget(title);
  dock->setObjectName(title);
  dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable);
  dock->setTitleBarWidget(area == Qt::BottomDockWidgetArea ? new QWidget
                                                           : plainLabel(title, "dock"));
  dock->setWidget(view);
  dock->toggleViewAction()->setEnabled(false);
  window.addDockWidget(area, dock);
  dock->hide();
  docks << dock;
  return dock;
}

QDockWidget *Docks::addBelow(const QString &title, QWidget *view) {
  QDockWidget *dock = add(title, view, Qt::BottomDockWidgetArea);
  if (problems != nullptr)
    window.tabifyDockWidget(problems, dock);
  return dock;
}

void Docks::show(const QByteArray &saved) {
  for (QDockWidget *dock : std::as_const(docks)) {
    dock->toggleViewAction()->setEnabled(true);
    dock->show();
  }
  problems->raise();
  window.resizeDocks({problems}, {window.height() / 4}, Qt::Vertical);
  const int sixth = window.width() / 6;
  window.resizeDocks({steps, inspector}, {std::max(320, sixth), std::max(272, sixth)},
                     Qt::Horizontal);
  window.restoreState(saved);
  steps->widget()->setFocus();
}

void Docks::giveProblemsRoom(bool wanted) {
  if (wanted) {
    problems->show();
    problems->raise();
    usualHeight = problems->height();
  }
  window.resizeDocks({problems}, {std::max(usualHeight, wanted ? window.height() * 2 / 5 : 0)},
                     Qt::Vertical);
}

void Docks::offerRuntime(bool applies) {
  runtime->toggleViewAction()->setEnabled(applies);
  runtime->setVisible(applies);
  if (!applies)
    return;
  runtime->raise();
  window.resizeDocks({runtime}, {std::max(runtime->height(), window.height() / 3)}, Qt::Vertical);
}

} // namespace stepwell
