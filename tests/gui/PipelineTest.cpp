// Editing the pipeline in the window: order, options, text, IR and branches.
#include "tests/gui/Programs.h"
#include "tests/gui/Suites.h"
#include "views/dialogs/CompareDialog.h"
#include "views/dialogs/OptionsDialog.h"
#include "views/dialogs/PassDialog.h"
#include "views/steps/StepsModel.h"
#include "views/steps/StepsView.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRandomGenerator>
#include <QTextBlock>
#include <QTreeView>

namespace stepwell {
namespace {

void openAndRun(Driver &user, const std::string &pipeline, const QByteArray &ir = sumsTimesOne) {
  user.open(user.write("model.mlir", ir), pipeline);
  user.trigger("runAll");
}

QString pipelineText(Driver &user) {
  return QString::fromStdString(toText(user.window.session().route().pipeline));
}

StepPtr stepAt(Driver &user, size_t row) { return user.window.session().rows().at(row).step; }

void choose(QComboBox &box, int index) {
  box.setCurrentIndex(index);
  emit box.activated(index);
}

} // namespace

class PipelineTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void draggingReordersAndKeepsTheStepsInFront() {
    Driver user;
    openAndRun(user, "symbol-dce,cse,canonicalize");
    const StepPtr first = stepAt(user, 1);
    auto &list = user.find<StepsView>();
    const QPoint from = list.visualRect(user.find<StepsModel>().indexOfRow(3)).center();
    const QPoint to =
        list.visualRect(user.find<StepsModel>().indexOfRow(2)).topLeft() + QPoint(80, 1);
    QTest::mousePress(list.viewport(), Qt::LeftButton, {}, from);
    QTest::mouseMove(list.viewport(), to);
    QTest::mouseRelease(list.viewport(), Qt::LeftButton, {}, to);
    user.waitUntilIdle();
    QCOMPARE(user.steps(),
             QStringList({"symbol-dce: unchanged", "canonicalize: changed", "cse: changed"}));
    QCOMPARE(stepAt(user, 1), first);
    QCOMPARE(user.window.selection().rowIndex(), 2);

    user.trigger("moveUp");
    QCOMPARE(pipelineText(user), "canonicalize,symbol-dce,cse");
    QVERIFY(!user.find<QAction>("moveUp").isEnabled());
  }

  void aPassThatIsOffDoesNotRun() {
    Driver user;
    openAndRun(user, "cse,canonicalize");
    user.clickStep(1);
    user.trigger("togglePass");
    QCOMPARE(user.steps(), QStringList({"cse: off", "canonicalize: changed"}));
    user.clickStep(1);
    QCOMPARE(selectedIr(user).count("arith.addi"), 2);

    Driver::click(user.find<StepsView>(), user.find<StepsModel>().indexOfEntry(0));
    user.trigger("togglePass");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "canonicalize: changed"}));
    user.clickStep(2);
    user.trigger("togglePass");
    QVERIFY(!user.find<QAction>("runAll").isEnabled());
    user.trigger("removePass");
    QCOMPARE(user.steps(), QStringList({"cse: changed"}));
  }

  void theSelectionFollowsAPassThatMovesPastOneThatIsOff() {
    Driver user;
    user.open(user.write("m.mlir", "module {}"), "cse,canonicalize");
    Selection &selection = user.window.selection();
    selection.selectEntry(0);
    user.trigger("togglePass");
    selection.selectEntry(1);
    user.trigger("moveUp");
    QVERIFY(selection.entry() == 0U);
    user.trigger("removePass");
    QCOMPARE(user.steps(), QStringList{"cse: off"});
  }

  void optionsAreAFormOfThePassesOwn() {
    Driver user;
    openAndRun(user, "canonicalize");
    user.trigger("editOptions");
    auto &iterations = user.find<QLineEdit>("max-iterations");
    QCOMPARE(iterations.placeholderText(), "10");
    QVERIFY(user.find<QCheckBox>("top-down").isChecked());
    user.find<QCheckBox>("top-down").click();
    QTest::keyClicks(&iterations, "many\r");
    user.waitUntilIdle();
    QVERIFY(user.find<QLabel>("optionsError").text().contains("max-iterations takes"));
    QCOMPARE(pipelineText(user), "canonicalize");

    iterations.setText("3");
    QTest::keyClick(&iterations, Qt::Key_Return);
    user.waitUntilIdle();
    QCOMPARE(pipelineText(user), "canonicalize{top-down=false max-iterations=3}");
    QCOMPARE(user.steps(), QStringList({"canonicalize: changed"}));
  }

  void theTextStaysInStepWithTheList() {
    Driver user;
    openAndRun(user, "cse,canonicalize");
    user.trigger("showPipelineText");
    auto &text = user.find<QPlainTextEdit>("pipelineText");
    QCOMPARE(text.toPlainText(), "cse\ncanonicalize\n");
    user.trigger("togglePass");
    QCOMPARE(text.toPlainText(), "cse\n// canonicalize\n");

    text.setPlainText("cse\nno-such-pass\n");
    user.press("applyText");
    QVERIFY(user.find<QLabel>("pipelineError").text().startsWith("Line 2: There is no pass"));
    text.setPlainText("// cse\nmlir-opt in.mlir --symbol-dce \\\n  --canonicalize -o out.mlir\n");
    user.press("applyText");
    QCOMPARE(user.steps(),
             QStringList({"cse: off", "symbol-dce: unchanged", "canonicalize: changed"}));
    QCOMPARE(text.toPlainText(), "// cse\nsymbol-dce\ncanonicalize\n");
    user.trigger("showPipelineText");
  }

  void theCatalogueFindsTyposAndWhatWouldChangeTheIr() {
    Driver user;
    openAndRun(user, "cse");
    user.trigger("addPass");
    auto &list = *user.find<PassDialog>().findChild<QTreeView *>();
    auto &query = user.find<QLineEdit>("query");
    query.setText("canonicalzie");
    QCOMPARE(list.currentIndex().data(), "canonicalize");
    query.clear();
    user.press("effective");
    auto found = [&](const QString &name) {
      return !list.model()
                  ->match(list.model()->index(0, 0), Qt::DisplayRole, name, 1, Qt::MatchExactly)
                  .isEmpty();
    };
    QTRY_VERIFY_WITH_TIMEOUT(found("canonicalize") && found("convert-arith-to-llvm"), 120'000);
    QVERIFY(!found("cse") && !found("symbol-dce"));
    // The constant and the product go.
    QCOMPARE(Driver::rowWith(list, "canonicalize").siblingAtColumn(1).data().toString(), "−2 ops");
    QCOMPARE(user.steps(), QStringList({"cse: changed"}));
  }

  void stepsThatChangedNothingCanBeHidden() {
    Driver user;
    openAndRun(user, "cse,symbol-dce,canonicalize");
    auto &list = user.find<StepsView>();
    user.trigger("hideUnchanged");
    QVERIFY(!list.isRowHidden(1) && list.isRowHidden(2) && !list.isRowHidden(3));
    QTest::keyClick(&user.window, Qt::Key_Up, Qt::AltModifier);
    QCOMPARE(user.window.selection().rowIndex(), 1);
    // The row above the click goes, and the highlight must not slip to another.
    user.window.selection().selectRow(2);
    user.clickStep(3);
    QVERIFY(list.isRowHidden(2));
    QCOMPARE(list.selectionModel()->selectedRows().value(0).row(), 3);
    user.trigger("hideUnchanged");
    QVERIFY(!list.isRowHidden(2));
  }

  void ownPassesStayOutOfAStageInFrontOfThem() {
    Driver user;
    user.open(user.write("model.mlir", sumsTimesOne), "cse");
    user.window.session().setRoute(
        {{Entry(PassSpec{.name = "cse"}, "Tidy"), PassSpec{.name = "sccp"},
          Entry(PassSpec{.name = "cse"}, "Tidy"), PassSpec{.name = "canonicalize"}}});
    QStringList titles;
    const auto &model = user.find<StepsModel>();
    for (int row = 1; row < model.rowCount(); ++row)
      titles << model.item(model.index(row)).title;
    QCOMPARE(titles, QStringList({"Tidy", "cse", "sccp", "cse", "Your passes", "canonicalize"}));
  }

  void branchesShareStepsAndCanBeCompared() {
    Driver user;
    openAndRun(user, "cse,canonicalize");
    const StepPtr shared = stepAt(user, 1);
    const StepPtr end = stepAt(user, 2);
    user.clickStep(1);
    user.trigger("branchHere");
    user.addPass("convert-arith-to-llvm");
    QCOMPARE(pipelineText(user), "cse,convert-arith-to-llvm");
    QCOMPARE(stepAt(user, 1), shared);

    user.trigger("compareSteps");
    auto &dialog = user.find<CompareDialog>();
    QCOMPARE(user.find<QComboBox>("beforeStep").currentText(), "2  canonicalize");
    choose(user.find<QComboBox>("afterStep"), 1);
    user.waitUntilIdle();
    // From the end of main back to cse, the constant and the product return.
    QVERIFY(std::ranges::any_of(dialog.findChildren<QLabel *>(), [](const QLabel *label) {
      return label->isVisible() && label->text().contains("2 ops added, 0 removed");
    }));
    dialog.close();

    choose(user.find<QComboBox>("branches"), 0);
    user.waitUntilIdle();
    QCOMPARE(stepAt(user, 2), end);
    user.trigger("deleteBranch");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "convert-arith-to-llvm: changed"}));
    user.trigger("undo");
    QCOMPARE(user.find<QComboBox>("branches").count(), 2);
    QCOMPARE(stepAt(user, 2), end);
  }

  void editedIrGoesOnWithItsWeights() {
    QByteArrayList values;
    for (int value = 0; value < 600; ++value)
      values << QByteArray::number(0x10000 + value);
    Driver user;
    openAndRun(user, "cse,canonicalize",
               "func.func @main(%a: tensor<600xi32>) -> tensor<600xi32> {\n"
               "  %w = arith.constant dense<[" +
                   values.join(',') +
                   "]> : tensor<600xi32>\n"
                   "  %0 = arith.addi %a, %w : tensor<600xi32>\n"
                   "  return %0 : tensor<600xi32>\n}");
    user.clickStep(1);
    QVERIFY(selectedIr(user).contains("dense_resource<w_"));
    user.editIr("arith.addi", "arith.nonsense");
    QVERIFY(user.find<QLabel>("irError").text().contains("arith.nonsense"));
    auto &text = user.find<QPlainTextEdit>("irText");
    QVERIFY(text.textCursor().block().text().contains("arith.nonsense"));
    user.editIr("arith.nonsense", "arith.muli");
    QCOMPARE(user.steps(),
             QStringList({"cse: unchanged", "Edited IR: changed", "canonicalize: unchanged"}));

    user.clickStep(3);
    user.exportAs("exportText", user.path("out.mlir"));
    const QByteArray written = contentOf(user.path("out.mlir"));
    QVERIFY(written.contains("arith.muli"));
    // 0x10000 + 598 and + 599, little-endian.
    QVERIFY2(written.contains("5602010057020100"), written.left(300));
  }

  void anEditRefusesOtherIrThanItsOwn() {
    Driver user;
    openAndRun(user, "cse");
    user.editIr("arith.xori", "arith.ori");
    user.clickStep(1);
    user.trigger("togglePass");
    QCOMPARE(user.steps(), QStringList({"cse: off", "Edited IR: failed"}));
    user.trigger("undo");
    QCOMPARE(user.steps(), QStringList({"cse: changed", "Edited IR: changed"}));
  }

  void anyEditsCanBeUndoneAndRedone() {
    Driver user;
    openAndRun(user, "cse,symbol-dce,canonicalize,sccp");
    const Session &session = user.window.session();
    const QStringList commands{"moveUp",     "moveDown",        "togglePass",  "removePass",
                               "branchHere", "duplicateBranch", "deleteBranch"};
    QRandomGenerator random(4);
    std::vector<std::vector<Branch>> states{session.branches().all};
    for (int turn = 0; turn < 60; ++turn) {
      const auto &model = user.find<StepsModel>();
      Driver::click(user.find<StepsView>(), model.index(random.bounded(model.rowCount())));
      if (const QString &command = commands[random.bounded(commands.size())];
          user.find<QAction>(command).isEnabled())
        user.trigger(command);
      if (session.branches().all != states.back())
        states.push_back(session.branches().all);
    }
    QVERIFY(states.size() > 15);
    for (size_t state = states.size() - 1; state > 0; --state) {
      user.trigger("undo");
      QVERIFY(session.branches().all == states[state - 1]);
    }
    for (size_t state = 1; state < states.size(); ++state) {
      user.trigger("redo");
      QVERIFY(session.branches().all == states[state]);
    }
  }
};

const Registration<PipelineTest> pipelineTest;

} // namespace stepwell

#include "PipelineTest.moc"
