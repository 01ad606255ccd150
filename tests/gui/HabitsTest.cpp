// What any editor does: keys that mind the focus, a kept place, menus, zoom, help, and room to
// work.
#include "core/ir/Help.h"
#include "core/session/Numbers.h"
#include "tests/gui/Driver.h"
#include "tests/gui/Suites.h"
#include "views/code/CodeView.h"
#include "views/common/Theme.h"
#include "views/dialogs/CommandDialog.h"
#include "views/graph/GraphCanvas.h"
#include "views/panels/Inspector.h"
#include "views/problems/ProblemsPanel.h"
#include "views/steps/StepsModel.h"
#include "views/steps/StepsView.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QContextMenuEvent>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QMessageBox>
#include <QScrollBar>
#include <QSettings>
#include <QStyleHints>
#include <QTextBlock>
#include <QToolBar>
#include <QToolButton>
#include <QTreeWidget>

namespace stepwell {
namespace {

QByteArray chainOf(int ops) {
  QString text = "func.func @main(%v0: i32) -> i32 {\n%dead = arith.muli %v0, %v0 : i32\n";
  for (int op = 1; op <= ops; ++op)
    text += QString("%v%1 = arith.addi %v%2, %v0 : i32\n").arg(op).arg(op - 1);
  return (text + QString("return %v%1 : i32\n}").arg(ops)).toUtf8();
}

void openAndRunText(Driver &user, const std::string &pipeline) {
  user.open(user.write("m.mlir", chainOf(200)), pipeline);
  user.trigger("runAll");
}

/// Opens the view's context menu, and chooses the entry that starts so.
void chooseInMenu(QAbstractScrollArea &view, const QString &entry) {
  QContextMenuEvent event(QContextMenuEvent::Keyboard, {20, 10}, view.mapToGlobal(QPoint(20, 10)));
  QApplication::sendEvent(view.viewport(), &event);
  auto *menu = qobject_cast<QMenu *>(QApplication::activePopupWidget());
  QVERIFY(menu);
  const QList<QAction *> actions = menu->actions();
  const auto found = std::ranges::find_if(
      actions, [&](const QAction *action) { return action->text().remove('&').startsWith(entry); });
  QVERIFY2(found != actions.end(), qPrintable(entry));
  QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*found).center());
}

} // namespace

class HabitsTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void delRemovesAPassOnlyInStepsAndTheRestReruns() {
    Driver user;
    openAndRunText(user, "cse,canonicalize");
    user.clickStep(1);
    pressKey(Qt::Key_2, Qt::ControlModifier);
    pressKey(Qt::Key_Delete);
    QCOMPARE(user.steps(), QStringList({"cse: changed", "canonicalize: unchanged"}));
    user.find<StepsView>().setFocus();
    pressKey(Qt::Key_Delete);
    user.waitUntilIdle();
    QCOMPARE(user.steps(), QStringList{"canonicalize: changed"});
  }

  void undoAndReloadKeepThePlace() {
    Driver user;
    openAndRunText(user, "sccp,cse,symbol-dce,canonicalize");
    user.clickStep(1);
    user.trigger("removePass");
    user.clickStep(2);
    pressKey(Qt::Key_2, Qt::ControlModifier);
    user.selectOp("func.return");
    QScrollBar &bar = *user.find<CodeView>("ir").verticalScrollBar();
    bar.setValue(70);
    for (const char *action : {"undo", "reload"}) {
      user.trigger(action);
      QCOMPARE(user.window.selection().row().step->pass.name, "symbol-dce");
      QCOMPARE(user.selectedOpName(), "func.return");
      QCOMPARE(bar.value(), 70);
    }
  }

  void compareOpensWhereTheBranchesFirstDiffer() {
    Driver user;
    openAndRunText(user, "sccp,canonicalize{top-down=false},cse,symbol-dce");
    user.trigger("duplicateBranch");
    user.clickStep(2);
    user.trigger("removePass");
    user.clickStep(3);
    user.trigger("compareSteps");
    QCOMPARE(user.find<QComboBox>("beforeStep").currentText(), "2  canonicalize{top-down=false}");
    QCOMPARE(user.find<QComboBox>("afterStep").currentText(), "2  cse");
  }

  void pastedFlagsKeepThePinnedBatch() {
    Driver user;
    user.openSample("One dense");
    QApplication::clipboard()->setText("tf-opt --tf-shape-inference");
    QTest::keySequence(&user.window, QKeySequence::Paste);
    user.waitUntilIdle();
    QVERIFY(QTest::qWaitForWindowActive(&user.find<CommandDialog>()));
    QTRY_VERIFY(user.find<CommandDialog>().isAncestorOf(QApplication::focusWidget()));
    pressKey(Qt::Key_Return, Qt::ControlModifier);
    user.waitUntilIdle();
    QCOMPARE(user.steps(),
             QStringList({"stepwell-pin-shapes: changed", "tf-shape-inference: changed"}));
  }

  void exportRefusesBeforeItAsksForAName() {
    Driver user;
    user.openSample("Word lookup");
    for (const char *action : {"exportTflite", "exportExecutable", "exportC"}) {
      user.trigger(action);
      QVERIFY2(!user.window.findChild<QLineEdit *>("fileNameEdit"), action);
      QVERIFY2(!user.message().isEmpty(), action);
    }
  }

  void terminatorsThatAreNotPrintedAreNotCounted() {
    Driver user;
    user.openSample("Affine loops");
    user.open(QString::fromStdString(user.window.session().model()->source.path), "cse", "llvm");
    user.trigger("runAll");
    user.waitForAdvice();
    // The function, a constant, two loops, a load, a product, a store and the return.
    QCOMPARE(printedSummary(*user.window.session().lastStep()).op_count() - 1, 8);
    QVERIFY(user.find<QLabel>("verdict").text().contains("with 8 ops"));
    QCOMPARE(user.window.selection().facts()->marked.ops.stuck.size(), 8);
  }

  void charactersAreSelectedByMouseAndByKeys() {
    Driver user;
    openAndRunText(user, "cse");
    pressKey(Qt::Key_2, Qt::ControlModifier);
    auto &view = user.find<CodeView>("ir");
    // The third line is "    %0 = arith.addi %arg0, %arg0 : i32".
    auto at = [&](uint32_t line, uint32_t column) {
      return view.placeBox({line, column, 1}).topLeft().toPoint() + QPoint(1, 5);
    };
    QTest::mousePress(view.viewport(), Qt::LeftButton, {}, at(2, 15));
    QTest::mouseMove(view.viewport(), at(3, 6));
    QTest::mouseRelease(view.viewport(), Qt::LeftButton, {}, at(3, 6));
    pressKey(Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QApplication::clipboard()->text(), "addi %arg0, %arg0 : i32\n    %1");
    pressKey(Qt::Key_Right, Qt::ShiftModifier);
    pressKey(Qt::Key_Right, Qt::ShiftModifier);
    chooseInMenu(view, "Copy");
    QVERIFY(QApplication::clipboard()->text().endsWith("%1 ="));
  }

  void listsAndTheGraphHaveContextMenus() {
    Driver user;
    user.openSample("Counter");
    user.trigger("runAll");
    user.waitForAdvice();
    chooseInMenu(user.find<QTreeView>("problems"), "Copy All Rows");
    QVERIFY(QApplication::clipboard()->text().contains("  tf.VariableV2\t1\ttotal\n"));
    QTest::keyClick(&user.window, Qt::Key_3, Qt::ControlModifier);
    QContextMenuEvent event(QContextMenuEvent::Mouse, {}, {});
    QApplication::sendEvent(&user.find<GraphCanvas>(), &event);
    QVERIFY(
        QApplication::activePopupWidget()->actions().contains(&user.find<QAction>("exportSvg")));
    QApplication::activePopupWidget()->close();
  }

  void keysAndTheWheelZoomTheFont() {
    Driver user;
    openAndRunText(user, "cse");
    pressKey(Qt::Key_2, Qt::ControlModifier);
    auto &view = user.find<CodeView>("ir");
    const int usual = view.rowBox(0).height();
    for (int turn = 0; turn < 3; ++turn)
      pressKey(Qt::Key_Equal, Qt::ControlModifier);
    const int larger = view.rowBox(0).height();
    QCOMPARE_GT(larger, usual);
    QWheelEvent wheel({9, 9}, {9, 9}, {}, {0, 360}, {}, Qt::ControlModifier, Qt::NoScrollPhase,
                      false);
    QApplication::sendEvent(view.viewport(), &wheel);
    QCOMPARE_GT(view.rowBox(0).height(), larger);
    pressKey(Qt::Key_0, Qt::ControlModifier);
    QCOMPARE(view.rowBox(0).height(), usual);
  }

  void aStepsCommandRunsAsItIs() {
    Driver user;
    openAndRunText(user, "cse,convert-to-llvm,symbol-dce");
    user.clickStep(2);
    user.trigger("copyFlag");
    QCOMPARE(QApplication::clipboard()->text(),
             "--pass-pipeline='builtin.module(convert-to-llvm)'");
    user.trigger("copyCommand");
    QVERIFY(shellOutput(QApplication::clipboard()->text()).contains("Reached llvm in 2 steps"));
  }

  void helpHasTheManualTheKeysAndTheVersions() {
    Driver user;
    user.trigger("manual");
    QTest::keyClicks(&user.find<QLineEdit>("manualQuery"), "Paste Command");
    auto &pages = user.find<QListWidget>("manualPages");
    Driver::click(pages, Driver::rowWith(pages, "The window"));
    auto &text = user.find<QTextBrowser>("manualText");
    QCOMPARE(text.textCursor().selectedText(), "Paste Command");
    emit text.anchorClicked(QUrl("views.md#marks"));
    QCOMPARE(text.textCursor().block().text(), "Marks");
    user.trigger("showKeys");
    QCOMPARE(
        Driver::rowWith(user.find<QTreeWidget>("keys"), "Remove Pass").siblingAtColumn(1).data(),
        "Del, in Steps");
    user.trigger("showAbout");
    const QString versions = user.find<QMessageBox>("about").informativeText();
    QVERIFY2(versions.contains("TensorFlow 2.") && versions.contains("MLIR 2"),
             qPrintable(versions));
  }

  void helpOnAnOpSaysWhatThatOpDoes() {
    Driver user;
    user.openSample("Hybrid TFLite");
    user.selectOp("tfl.fully_connected");
    QTRY_VERIFY(user.find<Inspector>().toPlainText().contains("A dense layer"));
    // These come from the definitions that are installed.
    for (const auto &[op, words] :
         {std::pair("tf.Relu", "max(features, 0)"), std::pair("tfl.floor_mod", "remainder"),
          std::pair("stablehlo.add", "addition"), std::pair("arith.addf", "addition"),
          std::pair("onnx.Conv", "convolution"), std::pair("hlo.shift-left", "left-shift")})
      QVERIFY2(QString::fromStdString(helpFor(op)).section('\n', 0, 0).contains(words), op);
  }

  void theThemeFollowsTheSystemsUntilOneIsChosen() {
    Driver user;
    user.trigger("darkTheme");
    emit QApplication::styleHints() -> colorSchemeChanged(Qt::ColorScheme::Light);
    QVERIFY(theme().dark);
    QSettings().remove("darkTheme");
    emit QApplication::styleHints() -> colorSchemeChanged(Qt::ColorScheme::Light);
    QVERIFY(!theme().dark);
  }

  void theViewKeepsItsRoom() {
    Driver user;
    user.window.resize(1366, 768);
    user.openSample("Counter");
    const auto &problems = user.find<ProblemsPanel>();
    QTRY_COMPARE_LT(problems.height(), 2 * problems.fontMetrics().height() + 8);
    user.trigger("runAll");
    user.waitForAdvice();
    QTRY_COMPARE_GT(user.find<QTreeView>("problems").height(), 50);
    QCOMPARE_GE(user.find<CodeView>("ir").height(), 768 * 0.55);
    user.clickStep(1);
    QTRY_VERIFY(user.find<CodeView>("diff").isVisible());
    QTRY_COMPARE_GE(user.find<CodeView>("diff").height(), 768 * 0.55);

    user.window.resize(1024, 600);
    QTRY_VERIFY(user.find<QToolButton>("qt_toolbar_ext_button").isVisible());
    QCOMPARE(user.window.size(), QSize(1024, 600));
  }

  void aClosedStageShowsItsNetEffect() {
    Driver user;
    user.openSample("One dense");
    auto &list = user.find<StepsView>();
    int showing = 0;
    for (int row = 0; row < list.model()->rowCount(); ++row)
      showing += list.isRowHidden(row) ? 0 : 1;
    QCOMPARE_LE(showing, 14);
    auto &ir = user.find<CodeView>("ir");
    QTRY_VERIFY(ir.rows()
                    .text(ir.rows().rowAt(ir.verticalScrollBar()->value()))
                    .find("@__inference_layer") != std::string_view::npos);

    user.trigger("runAll");
    const QModelIndex stage = Driver::rowWith(list, "TensorFlow to HLO");
    Driver::click(list, stage);
    QTRY_VERIFY(user.window.selection().stage());
    QVERIFY(user.find<QLabel>("went").text().contains("1 tf.MatMul"));
    QVERIFY(user.find<QLabel>("came").text().contains("1 mhlo.dot"));
    QVERIFY(user.find<Inspector>().toPlainText().contains("xla-legalize-tf"));
    QVERIFY(list.isRowHidden(stage.row() + 1));
    user.trigger("colourByError");
    QTRY_VERIFY_WITH_TIMEOUT(
        user.window.selection().numbers().figuresOf(user.window.selection().row().step),
        patienceMs);
    QTest::keyClick(&list, Qt::Key_Right);
    QVERIFY(!list.isRowHidden(stage.row() + 1));
    QTest::keyClick(&list, Qt::Key_Down);
    QVERIFY(!user.window.selection().stage());
  }
};

static const Registration<HabitsTest> habitsTest;

} // namespace stepwell

#include "HabitsTest.moc"
