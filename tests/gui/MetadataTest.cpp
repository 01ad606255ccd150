// XLA's passes as steps in the window, and the metadata audit beside them.
#include "tests/gui/Driver.h"
#include "tests/gui/Suites.h"

#include <QDockWidget>
#include <QTreeView>

namespace stepwell {

class MetadataTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void listsAndMarksWhatLacksAField() {
    Driver user;
    user.open(user.write("pass.hlo", R"(HloModule pass
ENTRY main {
  x = f32[4]{0} parameter(0)
  named = f32[4]{0} negate(x), metadata={op_type="Neg" op_name="neg"}
  ROOT both = (f32[4]{0}, f32[4]{0}) tuple(named, x)
})"));
    user.window.session().plan({.preset = "xla-cpu"}, [](const Status &) {});
    user.waitUntilIdle();
    user.trigger("runAll");
    user.clickStep(user.window.session().lastRun());
    user.find<QDockWidget>("Metadata").raise();

    auto &gaps = user.find<QTreeView>("metadataGaps");
    QTRY_COMPARE(gaps.model()->rowCount(), 1);
    QVERIFY(gaps.model()->index(0, 1).data().toString().startsWith("created by xla."));
    Driver::click(gaps, gaps.model()->index(0, 0));
    QCOMPARE(user.selectedOpName(), "hlo.copy");
    auto marked = [&] {
      return std::ranges::count(user.window.selection().facts()->marks, OpMark::Lacking);
    };
    QCOMPARE(marked(), 1);
    Selection &selection = user.window.selection();
    const uint32_t copy = selection.op();
    selection.selectOp(noIndex);
    selection.selectOps({copy, 0});
    QCOMPARE(selection.group().size(), 2U);
    user.find<QDockWidget>("Problems").raise();
    QTRY_COMPARE(marked(), 0);
  }
};

static const Registration<MetadataTest> metadataTest;

} // namespace stepwell

#include "MetadataTest.moc"
