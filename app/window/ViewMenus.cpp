// The commands of the Diff, IR and Graph views.
#include "app/window/ViewMenus.h"

#include "app/window/Saver.h"
#include "views/code/DiffPanel.h"
#include "views/code/FindBar.h"
#include "views/code/IrPanel.h"
#include "views/common/Selection.h"
#include "views/dialogs/Dialogs.h"
#include "views/graph/GraphPanel.h"
#include "views/panels/StepPage.h"

#include <QMenuBar>

namespace stepwell {
namespace {

class ViewMenus : public QObject {
public:
  ViewMenus(QMenuBar &bar, StepPage &page, Saver &saver)
      : QObject(&page), page(page), diff(*page.findChild<DiffPanel *>()),
        ir(*page.findChild<IrPanel *>()), graph(*page.findChild<GraphPanel *>()) {
    addCodeCommands(*bar.addMenu(tr("&Navigate")));
    addGraphCommands(*bar.addMenu(tr("&Graph")));
    connect(&graph, &GraphPanel::pictureMade, &saver,
            [&saver](const Result<std::string> &picture, const QString &path) {
              saver.exportFiles(
                  tr("Writing the graph"),
                  [picture, file = path.toStdString()](Workspace &, OutputFiles &outputs,
                                                       const Cancellation &) -> Result<Notes> {
                    STEPWELL_CHECK(picture);
                    STEPWELL_CHECK(outputs.addContent(file, *picture));
                    return Notes();
                  });
            });
    page.installEventFilter(this);
    enable(false);
  }

protected:
  bool eventFilter(QObject * /*watched*/, QEvent *event) override {
    if (event->type() == QEvent::Show)
      enable(true);
    return false;
  }

private:
  void enable(bool on) {
    for (QAction *action : std::as_const(commands))
      action->setEnabled(on);
  }

  void add(QMenu &menu, const char *name, const QString &text, const QString &key,
           std::function<void()> run) {
    commands << menu.addAction(text, QKeySequence(key), this, [this, run = std::move(run)] {
      // For a step that has not run, no view shows, and each still holds an earlier step.
      if (diff.isVisible() || ir.isVisible() || graph.isVisible())
        run();
    });
    commands.back()->setObjectName(name);
  }

  void addSwitch(QMenu &menu, QAction *action, StepPage::View view) {
    commands << action;
    menu.addAction(action);
    connect(action, &QAction::triggered, this, [this, view] { page.showView(view); });
  }

  DiffPanel &shownDiff() {
    page.showView(StepPage::DiffView);
    return diff;
  }
  IrPanel &shownIr() {
    page.showView(StepPage::IrView);
    return ir;
  }
  CodePanel &shownCode() { return diff.isVisible() ? static_cast<CodePanel &>(diff) : shownIr(); }
  FindBar &findBar() {
    if (graph.isVisible())
      return graph.findBar();
    return diff.isVisible() ? diff.findBar() : ir.findBar();
  }

  void addCodeCommands(QMenu &menu) {
    add(menu, "find", tr("&Find"), "Ctrl+F", [this] { findBar().open(); });
    add(menu, "findNext", tr("Find &Next"), "F3", [this] { findBar().step(1); });
    add(menu, "findPrevious", tr("Find &Previous"), "Shift+F3", [this] { findBar().step(-1); });
    menu.addSeparator();
    add(menu, "nextMark", tr("Next &Mark"), "F8", [this] { page.selected().goToMark(1); });
    add(menu, "previousMark", tr("Pre&vious Mark"), "Shift+F8",
        [this] { page.selected().goToMark(-1); });
    menu.addSeparator();
    add(menu, "nextChange", tr("Next &Change"), "F7", [this] { shownDiff().view().goToChange(1); });
    add(menu, "previousChange", tr("Previous C&hange"), "Shift+F7",
        [this] { shownDiff().view().goToChange(-1); });
    add(menu, "opKinds", tr("Op &Kinds That Came and Went"), "Ctrl+F7",
        [this] { shownDiff().showKinds(); });
    addSwitch(menu, diff.sideBySide(), StepPage::DiffView);
    menu.addSeparator();
    add(menu, "goToDefinition", tr("Go to &Definition"), "F12",
        [this] { shownCode().view().goToDefinition(); });
    add(menu, "showUses", tr("Show &Uses"), "Shift+F12", [this] { shownCode().showUses(); });
    add(menu, "goBack", tr("Go &Back"), "Alt+Left", [this] { shownCode().view().goBack(); });
    add(menu, "goToFunction", tr("&Go to Function"), "Ctrl+J", [this] { shownIr().showOutline(); });
    menu.addSeparator();
    add(menu, "toggleFold", tr("Fold or Unfold the &Region"), "F9",
        [this] { shownIr().view().toggleFold(); });
    add(menu, "toggleAllFolds", tr("Fold or Unfold &All Functions"), "Shift+F9",
        [this] { shownIr().view().toggleAllFolds(); });
  }

  void addGraphCommands(QMenu &menu) {
    for (QAction *action : graph.switches())
      addSwitch(menu, action, StepPage::GraphView);
    menu.addSeparator();
    add(menu, "exportSvg", tr("Export the Graph as &SVG…"), "Ctrl+Alt+G",
        [this] { exportGraph(PictureFormat::Svg, "svg"); });
    add(menu, "exportPng", tr("Export the Graph as &PNG…"), "Ctrl+Alt+Shift+G",
        [this] { exportGraph(PictureFormat::Png, "png"); });
  }

  void exportGraph(PictureFormat format, const QString &suffix) {
    page.showView(StepPage::GraphView);
    chooseExportFile(page.window(), tr("Export the Graph"), "graph", suffix,
                     [this, format](const QString &path) { graph.makePicture(format, path); });
  }

  StepPage &page;
  DiffPanel &diff;
  IrPanel &ir;
  GraphPanel &graph;
  QList<QAction *> commands;
};

} // namespace

void addViewMenus(QMenuBar &bar, StepPage &page, Saver &saver) { new ViewMenus(bar, page, saver); }

} // namespace stepwell
