// The window from end to end, with real engines.
#include "app/window/Opener.h"
#include "core/workspace/Samples.h"
#include "tests/gui/Driver.h"
#include "tests/gui/Suites.h"
#include "views/code/CodeView.h"
#include "views/common/Words.h"
#include "views/dialogs/ImportDialog.h"
#include "views/dialogs/PassDialog.h"
#include "views/graph/GraphCanvas.h"
#include "views/panels/Inspector.h"
#include "views/panels/StepPage.h"
#include "views/problems/CauseView.h"

#include <QAction>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QTest>
#include <QTreeWidget>

#include <csignal>
#include <elf.h>

namespace stepwell {
namespace {

constexpr const char *twoSums = R"(func.func @main(%a: f32, %b: f32) -> f32 {
  %0 = arith.addf %a, %b : f32
  %1 = arith.addf %a, %b : f32
  %2 = arith.mulf %0, %1 : f32
  return %2 : f32
})";

constexpr const char *unsizedGraph = R"(
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: 2 } dim { size: -1 } } } } }
node { name: "y" op: "Neg" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
versions { producer: 27 })";

void signalOwnEngines(int signal) {
  const QList<int> engines = ownEngines();
  QVERIFY(!engines.isEmpty());
  for (const int engine : engines)
    kill(engine, signal);
}

/// Starts the next step in an engine that is stopped, so that it is certain to be in mid-step.
void startStepThatHangs(Driver &user) {
  signalOwnEngines(SIGSTOP);
  user.find<QAction>("runStep").trigger();
  QTest::qWait(200);
  QVERIFY(user.window.session().jobs().busy());
}

} // namespace

class WindowTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }
  void cleanup() { QVERIFY2(ownEngines().isEmpty(), "An engine outlived its window."); }

  void opensASampleStepsSelectsAPendingOpAndExports() {
    Driver user;
    const Sample sample = samples().at(0);
    user.openSample(toQt(sample.title));
    QCOMPARE(QFileInfo(Opener::recentFiles().value(0)), QFileInfo(toQt(sample.path)));

    QVERIFY2(user.message().endsWith("with File > Import Options."), qPrintable(user.message()));
    QVERIFY(user.window.selection().row().step->diagnostics.empty());

    const Selection &selection = user.window.selection();
    while (toQt(selection.facts()->snapshot().text()).contains("tf_executor.graph"))
      user.trigger("runStep");
    QCOMPARE(selection.rowIndex(), user.window.session().lastRun());

    QCOMPARE(user.find<QTreeView>("problems").model()->rowCount(), 0);
    const QString name = "tf.MatMul";
    user.selectOp(name);
    QCOMPARE(selection.facts()->marks[selection.op()], OpMark::Pending);
    QVERIFY(user.find<Inspector>().toPlainText().contains("Pending: not yet legal"));

    user.find<StepPage>().showView(StepPage::GraphView);
    auto &graph = user.find<GraphCanvas>();
    QTRY_VERIFY(graph.scene());
    QCOMPARE(graph.scene()->nodes.at(graph.selectedNode()).mark, OpMark::None);

    user.exportAs("exportText", user.path("step.mlir"));
    QVERIFY(contentOf(user.path("step.mlir")).contains(name.toUtf8()));
    user.exportAs("exportBytecode", user.path("step.mlirbc"));
    QVERIFY(contentOf(user.path("step.mlirbc")).startsWith("ML\xEFR"));

    user.trigger("to-llvm");
    user.exportAs("exportExecutable", user.path("model"));
    QVERIFY2(contentOf(user.path("model")).startsWith("\177ELF"), qPrintable(user.message()));
    QVERIFY(user.find<QLabel>("verdict").text().startsWith("Every op is legal"));
    user.exportAs("exportLlvm", user.path("model.ll"));
    QVERIFY(contentOf(user.path("model.ll")).contains("define "));
    user.exportAs("exportAssembly", user.path("model.s"));
    // Both come with a file of weights.
    user.answer("Replace");
    QVERIFY(contentOf(user.path("model.s")).contains(".text"));

    user.trigger("exportBundle");
    user.find<QComboBox>("processor").setCurrentText("AArch64 Linux");
    user.find<QComboBox>("api").setCurrentIndex(1);
    user.press("exportProgram");
    user.saveAs(user.path("net.o"));
    constexpr int machineField = 18;
    QCOMPARE(uint8_t(contentOf(user.path("net.o")).at(machineField)), EM_AARCH64);
    QVERIFY(contentOf(user.path("net.h")).contains("BundleConfig net_config;"));
  }

  void goesOnAfterAnEngineIsKilledInMidStep() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse,convert-arith-to-llvm");
    user.trigger("runStep");
    startStepThatHangs(user);
    signalOwnEngines(SIGKILL);
    user.waitUntilIdle();
    QCOMPARE(user.steps(), QStringList({"cse: changed", "convert-arith-to-llvm: crashed"}));
    QVERIFY(user.find<QLabel>("verdict").text().contains("crashed"));

    user.trigger("runAll");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "convert-arith-to-llvm: changed"}));
    QCOMPARE(toQt(user.window.selection().facts()->snapshot().text()).count("llvm.fadd"), 1);
  }

  void cancellingCostsOnlyTheStepInHand() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse,convert-arith-to-llvm");
    user.trigger("runStep");
    startStepThatHangs(user);
    QCOMPARE(user.steps().last(), "convert-arith-to-llvm: running");
    user.trigger("cancel");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "convert-arith-to-llvm: not run"}));
    QCOMPARE(user.message(), "");
    QVERIFY(ownEngines().isEmpty());
    user.trigger("runAll");
    QCOMPARE(user.steps().last(), "convert-arith-to-llvm: changed");
  }

  void buildsAPipelineOnePassAtATime() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "symbol-dce");
    user.trigger("clear");
    user.addPass("cse");
    user.addPass("--convert-arith-to-llvm --canonicalize");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "convert-arith-to-llvm: changed",
                                        "canonicalize: unchanged"}));
    user.clickStep(2);
    user.trigger("removePass");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "canonicalize: unchanged"}));
    user.trigger("undo");
    QCOMPARE(user.steps().size(), 3);

    user.addPass("--canonicalise");
    const auto labels = user.find<PassDialog>().findChildren<QLabel *>();
    QVERIFY(std::ranges::any_of(labels, [](QLabel *label) {
      return label->isVisible() && label->property("role") == "error" &&
             label->text().contains("canonicalize");
    }));
    QCOMPARE(user.steps().size(), 3);
  }

  void theViewsShareOneSelectionThatFollowsTheOp() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse,convert-arith-to-llvm", "llvm");
    user.trigger("runStep");
    auto &diff = user.find<CodeView>("diff");
    QStringList changes;
    for (size_t row = 0; row < diff.rows().rows().size(); ++row) {
      const DiffRow::Kind kind = diff.rows().rows()[row].kind;
      if (kind == DiffRow::Kind::Added || kind == DiffRow::Kind::Removed)
        changes << (kind == DiffRow::Kind::Added ? "+" : "-") +
                       toQt(diff.rows().text(row)).trimmed();
      if (kind == DiffRow::Kind::Added)
        QTest::mouseClick(diff.viewport(), Qt::LeftButton, {}, diff.rowBox(row).center());
    }
    QCOMPARE(changes,
             QStringList({"-%1 = arith.addf %arg0, %arg1 : f32", "-%2 = arith.mulf %0, %1 : f32",
                          "+%1 = arith.mulf %0, %0 : f32"}));
    QCOMPARE(user.selectedOpName(), "arith.mulf");
    user.trigger("runStep");
    QCOMPARE(user.selectedOpName(), "llvm.fmul");

    user.find<StepPage>().showView(StepPage::GraphView);
    auto &graph = user.find<GraphCanvas>();
    QTRY_VERIFY(graph.scene());
    QCOMPARE(graph.scene()->nodes.at(graph.selectedNode()).title, "llvm.fmul");
    QTest::mouseClick(&graph, Qt::LeftButton, {},
                      graph.nodeBox(graph.selectedNode() - 1).center().toPoint());
    QCOMPARE(user.selectedOpName(), "llvm.fadd");
    user.clickStep(0);
    QCOMPARE(user.selectedOpName(), "arith.addf");
  }

  void theTargetDecidesWhatIsMarked() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse", "llvm");
    QCOMPARE(user.window.selection().facts()->illegalCount, 5U);
    QTest::keyClicks(&user.find<QComboBox>("targets"), "linalg");
    QCOMPARE(user.window.selection().facts()->illegalCount, 0U);
    QCOMPARE(user.find<QTreeView>("problems").model()->rowCount(), 0);
  }

  void theTargetCanGoWhileAStuckOpIsInspected() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse", "llvm");
    user.trigger("runAll");
    user.find<QDockWidget>("Inspector").raise();
    auto &inspector = user.find<Inspector>();
    QTRY_VERIFY(inspector.toPlainText().contains("Stuck: the pipeline ends with this op"));
    QTest::keyClicks(&user.find<QComboBox>("targets"), "none");
    QVERIFY(!user.window.session().route().target);
    QTRY_VERIFY(!inspector.toPlainText().contains("Stuck:"));
  }

  void aFailedPassPointsAtItsOp() {
    Driver user;
    user.open(user.write("empty.mlir", R"(func.func @main(%t: tensor<*xf32>) -> tensor<*xf32> {
      %0 = arith.negf %t : tensor<*xf32>
      return %0 : tensor<*xf32>
    })"),
              "one-shot-bufferize,cse");
    user.trigger("runAll");
    QCOMPARE(user.steps(), QStringList({"one-shot-bufferize: failed", "cse: not run"}));
    user.waitForAdvice();
    auto &problems = user.find<QTreeView>("problems");
    Driver::click(problems, Driver::rowWith(problems, "arith.negf"));
    auto &cause = user.find<CauseView>();
    QVERIFY2(cause.toPlainText().contains("not bufferized"), qPrintable(cause.toPlainText()));
    QCOMPARE(user.selectedOpName(), "arith.negf");
    QCOMPARE(user.window.selection().facts()->marks[user.window.selection().op()], OpMark::Blamed);

    user.trigger("exportExecutable");
    QVERIFY(user.message().startsWith("Nothing was exported"));
  }

  void asksForADynamicDimension() {
    Driver user;
    user.open(user.write("open.pbtxt", unsizedGraph));
    auto &dialog = user.find<ImportDialog>();
    QCOMPARE(dialog.findChild<QLabel *>("reason")->text(),
             "The input 'x' has the dynamic shape 2x?.");
    for (QLineEdit *field : dialog.findChildren<QLineEdit *>())
      if (field->accessibleName() == "Shape of x")
        field->setText("2x5");
    QTest::keyClick(&dialog, Qt::Key_Return);
    user.waitUntilIdle();
    user.trigger("runStep");
    QVERIFY(toQt(user.window.selection().facts()->snapshot().text()).contains("tensor<2x5xf32>"));
  }

  void aPartOfASplitFileCanBeChosen() {
    Driver user;
    auto text = [&] { return toQt(user.window.selection().facts()->snapshot().text()); };
    const QByteArray marker = "\n// -----\n";
    user.open(
        user.write("clash.mlir", twoSums + marker + QByteArray(twoSums).replace("mulf", "divf")));
    auto &parts = user.find<QTreeWidget>("choices");
    QCOMPARE(parts.topLevelItem(1)->text(1), "from line 8: @main");
    QTest::keyClick(&parts, Qt::Key_Down);
    QTest::keyClick(&parts, Qt::Key_Return);
    user.waitUntilIdle();
    QVERIFY(text().contains("divf") && !text().contains("mulf"));

    user.open(
        user.write("whole.mlir", twoSums + marker + QByteArray(twoSums).replace("main", "other")));
    QVERIFY2(user.message().contains("Open the first alone with File > Import Options."),
             qPrintable(user.message()));
    user.trigger("importOptions");
    auto &dialog = user.find<ImportDialog>();
    dialog.findChild<QComboBox *>("signature")->setCurrentText("part2");
    QTest::keyClick(&dialog, Qt::Key_Return);
    user.waitUntilIdle();
    QVERIFY(text().contains("@other") && !text().contains("@main"));
  }

  void badInputGetsAMessageAndCostsNothing() {
    Driver user;
    user.open(user.write("sums.mlir", twoSums), "cse");
    user.trigger("runAll");
    user.open(user.path("<b>absent.pb"));
    QVERIFY2(user.message().contains("<b>absent.pb"), qPrintable(user.message()));
    user.open(user.write("empty.pb", ""));
    QVERIFY2(user.message().contains("is empty"), qPrintable(user.message()));
    QCOMPARE(user.steps(), QStringList{"cse: changed"});
  }
};

static const Registration<WindowTest> windowTest;

} // namespace stepwell

#include "WindowTest.moc"
