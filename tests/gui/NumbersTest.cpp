// Check Numbers, the values of ops, and a user's own pipeline as a program and as LLVM IR.
#include "core/session/Numbers.h"
#include "tests/gui/Driver.h"
#include "tests/gui/Programs.h"
#include "tests/gui/Suites.h"
#include "views/common/Words.h"
#include "views/graph/GraphCanvas.h"
#include "views/panels/Inspector.h"
#include "views/panels/StepPage.h"
#include "views/steps/StepsView.h"

#include <QFile>
#include <QLabel>

namespace stepwell {

class NumbersTest : public QObject {
  Q_OBJECT

private slots:
  void selectsTheFirstWrongStepAndItsOp() {
    Driver user;
    user.open(user.write("tail.mlir", threeOfFour),
              "cse,affine-super-vectorize{virtual-vector-size=4},lower-affine");
    user.trigger("validate");
    user.press("validateRun");
    QTRY_VERIFY(user.find<QLabel>("validateExplanation").text().startsWith("Step 2, affine-super"));
    QCOMPARE(user.window.selection().rowIndex(), 2U);
    QCOMPARE(user.selectedOpName(), "affine.for");
    auto &steps = user.find<StepsView>();
    auto said = [&](const QString &name) {
      return Driver::rowWith(steps, name).data(Qt::AccessibleTextRole).toString();
    };
    QVERIFY(said("affine-super-vectorize").endsWith("first wrong"));
    QVERIFY(said("lower-affine").endsWith("differs"));

    auto &inspector = user.find<Inspector>();
    QVERIFY(inspector.toPlainText().contains("[3] is "));
    user.find<StepPage>().showView(StepPage::GraphView);
    user.trigger("colourByError");
    QTRY_VERIFY(inspector.toPlainText().contains("1 element out of bounds"));
    auto &canvas = user.find<GraphCanvas>();
    QTRY_VERIFY(canvas.scene() && std::ranges::any_of(canvas.scene()->nodes, [](const auto &node) {
                  return node.heat > 0.9;
                }));
  }

  void runsWithThePythonOfTheCommandLine() {
    Driver user({.python = "python3"});
    user.open(user.write("tail.mlir", threeOfFour), "cse");
    Numbers &numbers = user.window.selection().numbers();
    QCOMPARE(numbers.options().python, "python3");
    numbers.check({.seed = 1}, [](const Result<Validation> &) {});
    QCOMPARE(numbers.options().python, "python3");
    user.waitUntilIdle();
  }

  void offersToFinishAnExport() {
    Driver user;
    user.open(user.write("tail.mlir", threeOfFour), "lower-affine");
    user.trigger("exportExecutable");
    QVERIFY2(user.message().contains("can lower the rest"), qPrintable(user.message()));
    user.exportAs("finishAndExport", user.path("model"));
    QVERIFY2(QFile::exists(user.path("model")), qPrintable(user.message()));
    QCOMPARE(user.steps(), QStringList{"lower-affine: changed"});
  }

  void followsAnOpIntoLlvmIr() {
    Driver user;
    user.open(user.write("tail.mlir", threeOfFour),
              "lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts");
    user.trigger("translate");
    user.clickStep(0);
    user.selectOp("arith.addf");
    user.clickStep(5);
    const Selection &selection = user.window.selection();
    const proto::Snapshot &snapshot = selection.facts()->snapshot();
    const QStringList lines = toQt(snapshot.text()).split('\n');
    QVERIFY(lines.at(opAt(snapshot, selection.op()).first_line()).contains("= fadd float"));
  }
};

static const Registration<NumbersTest> numbersTest;

} // namespace stepwell

#include "NumbersTest.moc"
