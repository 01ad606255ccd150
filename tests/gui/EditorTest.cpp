// Editing IR in the main view, modules without a file, and files that change on disk.
#include "app/window/Document.h"
#include "tests/gui/Driver.h"
#include "tests/gui/Suites.h"
#include "views/editor/CodeEdit.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QLabel>

namespace stepwell {
namespace {

constexpr const char *namedLayers = R"(func.func @main(%a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32 loc("first")
  %1 = arith.addi %a, %b : i32 loc("twin")
  %2 = arith.xori %1, %a : i32 loc("second")
  %3 = arith.muli %2, %a : i32 loc("third")
  return %3 : i32
})";

QString lastIr(Driver &user) {
  return QString::fromStdString(user.window.session().lastStep()->snapshot->text());
}

} // namespace

class EditorTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void typingRerunsThePipelineAndKeepsLayerNames() {
    Driver user;
    user.open(user.write("m.mlir", namedLayers), "cse,convert-to-llvm");
    user.editIr("arith.xori", "arith.andi");
    QCOMPARE(user.steps(),
             QStringList({"Edited IR: changed", "cse: changed", "convert-to-llvm: changed"}));
    QCOMPARE(user.window.selection().rowIndex(), 3);
    for (const auto &[op, layer] :
         {std::pair("llvm.and", "second"), std::pair("llvm.mul", "third")}) {
      user.selectOp(op);
      QCOMPARE(originOf(user.window.selection().facts()->snapshot(), user.window.selection().op()),
               layer);
    }

    user.editIr("arith.muli", "arith.subi");
    QVERIFY(lastIr(user).contains("llvm.sub") && lastIr(user).contains("llvm.and"));
    user.trigger("undo");
    QCOMPARE(user.steps().size(), 2);
    QVERIFY(!user.find<CodeEdit>().isVisible());
  }

  void anErrorStandsAtItsLineAndItsTextIsNotLost() {
    Driver user;
    user.open(user.write("m.mlir", namedLayers), "cse");
    user.editIr("%1, %arg0", "%1, %nowhere");
    QCOMPARE(user.find<QLabel>("editStatus").text(), "Error on line 5");
    QVERIFY(user.find<QLabel>("irError").isVisible());
    QVERIFY(user.find<QLabel>("irError").text().contains("undeclared SSA value"));
    QCOMPARE(user.steps(), QStringList{"cse: not run"});
    user.press("closeEditor");
    user.answer("Keep Editing");
    QVERIFY(!user.window.close());
    user.answer("Keep Editing");
    user.editIr("%nowhere", "%arg1");
    QVERIFY(!user.find<QLabel>("irError").isVisible());
    QCOMPARE(user.steps(), QStringList({"Edited IR: changed", "cse: changed"}));
  }

  void aClosedEditorDoesNotOpenOnAStepThatHasNotRun() {
    Driver user;
    user.open(user.write("m.mlir", namedLayers), "cse");
    user.trigger("editIr");
    user.window.selection().selectRow(1);
    user.press("closeEditor");
    QVERIFY(!user.find<QAction>("editIr").isEnabled());
  }

  void aNewModuleTakesTensorFlowsOpsAndThenAPreset() {
    Driver user;
    user.trigger("newModule");
    QCOMPARE(QApplication::focusWidget(), &user.find<CodeEdit>());
    user.editIr(
        "module {",
        R"(module { func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { )"
        R"(%y = "tf.Relu"(%x) : (tensor<2xf32>) -> tensor<2xf32> return %y : tensor<2xf32> })");
    QVERIFY2(lastIr(user).contains("tf.Relu"), qPrintable(user.find<QLabel>("irError").text()));
    user.trigger("to-hlo");
    user.trigger("runAll");
    QVERIFY2(lastIr(user).contains("mhlo.maximum"), qPrintable(lastIr(user)));
  }

  void pastedIrOpensAsAModule_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("op");
    QTest::newRow("MLIR") << namedLayers << "arith.xori";
    QTest::newRow("HLO")
        << "HloModule m\nENTRY e {\n  p = f32[2] parameter(0)\n  ROOT n = f32[2] negate(p)\n}"
        << "negate";
  }
  void pastedIrOpensAsAModule() {
    const QFETCH(QString, text);
    const QFETCH(QString, op);
    Driver user;
    QApplication::clipboard()->setText(text);
    QTest::keySequence(&user.window, QKeySequence::Paste);
    user.waitUntilIdle();
    QVERIFY2(user.window.session().model(), qPrintable(user.message()));
    QVERIFY(lastIr(user).contains(op));
  }

  void aChangedFileIsReloadedUnlessItsIrWasEdited() {
    Driver user;
    user.open(user.write("m.mlir", namedLayers), "cse,sccp,symbol-dce");
    user.trigger("runAll");
    user.clickStep(1);
    user.selectOp("arith.muli");
    user.write("m.mlir", QByteArray(namedLayers).replace("xori", "ori"));
    QTRY_VERIFY(user.message().contains("was reloaded"));
    user.waitUntilIdle();
    QVERIFY(lastIr(user).contains("arith.ori"));
    QCOMPARE(user.window.selection().rowIndex(), 1);
    QCOMPARE(user.selectedOpName(), "arith.muli");

    user.editIr("arith.muli", "arith.subi");
    user.write("m.mlir", namedLayers);
    QTRY_VERIFY(user.message().contains("may not fit"));
    QVERIFY(lastIr(user).contains("arith.subi"));
  }
};

static const Registration<EditorTest> editorTest;

} // namespace stepwell

#include "EditorTest.moc"
