// The Graph view, by mouse and by key.
#include "tests/gui/Driver.h"
#include "tests/gui/Suites.h"
#include "views/graph/GraphCanvas.h"
#include "views/graph/Minimap.h"
#include "views/panels/StepPage.h"

#include <QApplication>
#include <QLabel>
#include <QSvgRenderer>
#include <QXmlStreamReader>

namespace stepwell {
namespace {

/// Twenty layers of three ops in a chain. Their names would break markup and DOT.
QByteArray layers() {
  QString text = "func.func @main(%v0: vector<7xf32>) -> vector<7xf32> {\n";
  const QStringList ops{"math.sin", "arith.negf", "math.exp"};
  for (int i = 0; i < 60; ++i)
    text +=
        QString("%v%1 = %2 %v%3 : vector<7xf32> loc(\"net/<b>&\\22}layer%4/n%1\")")
            .arg(QString::number(i + 1), ops[i % 3], QString::number(i), QString::number(i / 3)) +
        '\n';
  return (text + "return %v60 : vector<7xf32>\n}").toUtf8();
}

QString layer(int number) { return "<b>&\"}layer" + QString::number(number); }

GraphCanvas &openGraph(Driver &user) {
  user.open(user.write("layers.mlir", layers()), "convert-arith-to-llvm");
  user.find<StepPage>().showView(StepPage::GraphView);
  auto &graph = user.find<GraphCanvas>();
  [&] { QTRY_VERIFY(graph.scene()); }();
  return graph;
}

size_t nodesOf(const GraphCanvas &graph) { return graph.scene() ? graph.scene()->nodes.size() : 0; }

QString selectedTitle(const GraphCanvas &graph) {
  return graph.selectedNode() == noIndex ? "" : graph.scene()->nodes[graph.selectedNode()].title;
}

} // namespace

class GraphViewTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void layersExpandInPlaceAndOpen() {
    Driver user;
    GraphCanvas &graph = openGraph(user);
    QCOMPARE(nodesOf(graph), 22U);
    QCOMPARE(graph.scene()->edges.at(0).label, "vector<7xf32>");
    pressKey(Qt::Key_Down);
    pressKey(Qt::Key_Down);
    QCOMPARE(selectedTitle(graph), layer(0));
    pressKey(Qt::Key_Space);
    QTRY_COMPARE(nodesOf(graph), 25U);
    const QRectF frame = graph.nodeBox(graph.selectedNode());
    QVERIFY(frame.contains(graph.nodeBox(23)));
    QTest::mouseClick(&graph, Qt::LeftButton, {}, graph.nodeBox(23).center().toPoint());
    QCOMPARE(user.selectedOpName(), "arith.negf");
    QTest::mouseClick(&graph, Qt::LeftButton, {}, (frame.topRight() + QPointF(-13, 13)).toPoint());
    QTRY_COMPARE(nodesOf(graph), 22U);

    pressKey(Qt::Key_Return);
    QTRY_COMPARE(nodesOf(graph), 4U);
    pressKey(Qt::Key_Backspace);
    QTRY_COMPARE(nodesOf(graph), 22U);
    pressKey(Qt::Key_L, Qt::AltModifier);
    QTRY_COMPARE(nodesOf(graph), 62U);
  }

  void findsAnOpAndKeepsItInViewAtTheNextStep() {
    Driver user;
    const GraphCanvas &graph = openGraph(user);
    pressKey(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(QApplication::focusWidget(), "layer12/");
    pressKey(Qt::Key_Return);
    QCOMPARE(user.find<QLabel>("graphFindCount").text(), "2 of 3 ops");
    QTRY_COMPARE(selectedTitle(graph), "arith.negf");
    pressKey(Qt::Key_Escape);
    QApplication::processEvents();
    const double top = graph.nodeBox(graph.selectedNode()).top();

    user.trigger("runStep");
    QTRY_COMPARE(selectedTitle(graph), "llvm.fneg");
    QCOMPARE(std::lround(graph.nodeBox(graph.selectedNode()).top() - top), 0);
    QVERIFY(QRectF(graph.rect()).contains(graph.nodeBox(graph.selectedNode())));
    const QImage byDialect = user.find<GraphCanvas>().grab().toImage();
    pressKey(Qt::Key_C, Qt::AltModifier);
    QCOMPARE(graph.scene()->nodes[graph.selectedNode()].change, OpChange::Added);
    QVERIFY(user.find<GraphCanvas>().grab().toImage() != byDialect);

    // Three ops on each side, and where the first takes its operand from.
    pressKey(Qt::Key_A, Qt::AltModifier);
    QTRY_COMPARE(nodesOf(graph), 8U);
    QCOMPARE(selectedTitle(graph), "llvm.fneg");
  }

  void theMinimapAndTheKeysMoveTheView() {
    Driver user;
    const GraphCanvas &graph = openGraph(user);
    auto &map = user.find<Minimap>();
    auto lastShows = [&] { return graph.nodeBox(20).intersects(graph.rect()); };
    QVERIFY(map.isVisible() && !lastShows());
    QTest::mouseClick(&map, Qt::LeftButton, {}, {map.width() / 2, map.height() - 5});
    QVERIFY(lastShows());
    pressKey(Qt::Key_PageUp);
    QVERIFY(!lastShows());
    pressKey(Qt::Key_0);
    QVERIFY(lastShows() && !map.isVisible());
  }

  void exportsPicturesWithNamesAsText() {
    Driver user;
    const GraphCanvas &graph = openGraph(user);
    user.exportAs("exportSvg", user.path("graph.svg"));
    QTRY_VERIFY(user.message().contains("graph.svg"));
    QVERIFY(QSvgRenderer(user.path("graph.svg")).isValid());
    QStringList texts;
    for (QXmlStreamReader xml(contentOf(user.path("graph.svg"))); !xml.atEnd();)
      if (xml.readNext() == QXmlStreamReader::Characters)
        texts << xml.text().toString();
    QVERIFY(texts.contains(layer(19)));

    user.exportAs("exportPng", user.path("graph.png"));
    QTRY_VERIFY(user.message().contains("graph.png"));
    QVERIFY(QImage(user.path("graph.png")).height() > graph.scene()->bounds.height());
  }
};

static const Registration<GraphViewTest> registration;

} // namespace stepwell

#include "GraphViewTest.moc"
