// The graph of the selected step: chooses the level to show, and has it built in the background.
#include "views/graph/GraphPanel.h"

#include "core/analysis/graph/GraphPaths.h"
#include "core/ir/Search.h"
#include "core/session/Numbers.h"
#include "views/code/FindBar.h"
#include "views/common/Selection.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/graph/Breadcrumbs.h"
#include "views/graph/GraphCanvas.h"

#include <QAction>
#include <QActionGroup>
#include <QBoxLayout>
#include <QScopedValueRollback>
#include <QToolButton>

namespace stepwell {
namespace {

/// Whether a scene shows the op itself, rather than a node that hides it.
bool showsOp(const GraphScene &scene, uint32_t op) {
  const uint32_t index = scene.nodeShowing(op);
  if (index == noIndex)
    return op == scene.graph().level.container &&
           (op == 0 || scene.facts->marks[op] < OpMark::Stuck);
  return !hides(scene.facts->snapshot(), scene.graph().nodes[index], op);
}

} // namespace

GraphPanel::GraphPanel(Selection &selection, QWidget *parent)
    : QWidget(parent), selection(selection), canvas(new GraphCanvas),
      bar(new FindBar("graphFind", tr("Find an op, a layer or a function"))),
      breadcrumbs(new Breadcrumbs) {
  pool.setMaxThreadCount(1);
  QBoxLayout *column = tightColumn(this);
  addTools(*addStrip(column));
  column->addWidget(bar);
  column->addWidget(canvas, 1);
  setFocusProxy(canvas);

  auto *refresher = new Refresher(this, [this] { refresh(); });
  connect(&selection, &Selection::stepChanged, refresher, &Refresher::request);
  connect(&selection, &Selection::opChanged, refresher, &Refresher::request);
  connect(&selection.session(), &Session::modelChanged, this, [this] {
    expanded.clear();
    levelTitle.clear();
    anchors.clear();
  });
  connect(canvas, &GraphCanvas::picked, this, [this](uint32_t op) {
    const QScopedValueRollback guard(picking, true);
    this->selection.selectOp(op);
  });
  connect(canvas, &GraphCanvas::opened, this, &GraphPanel::openNode);
  connect(canvas, &GraphCanvas::toggled, this, &GraphPanel::toggleNode);
  connect(canvas, &GraphCanvas::leaveRequested, this, [this] {
    if (const size_t depth = canvas->scene()->graphs.size(); depth > 1)
      showLevel(depth - 2);
  });
  connect(breadcrumbs, &Breadcrumbs::chosen, this, &GraphPanel::showLevel);
  connect(bar, &FindBar::wordsChanged, this, &GraphPanel::search);
  connect(bar, &FindBar::chosen, this,
          [this](size_t index) { this->selection.selectOp(matches[index]); });
}

GraphPanel::~GraphPanel() {
  newest.cancel();
  pool.waitForDone();
}

void GraphPanel::addTools(QBoxLayout &strip) {
  strip.setContentsMargins(6, 2, 6, 3);
  strip.addWidget(breadcrumbs, 1);
  byLayer = makeSwitch(this, "groupByLayer", "layers", tr("Group by Layer"), "Alt+L");
  neighbourhood =
      makeSwitch(this, "neighbourhood", "around", tr("Neighbourhood of the Op"), "Alt+A");
  byDialect = makeSwitch(this, "colourByDialect", "dialects", tr("Colour by Dialect"), "Alt+D");
  byChange = makeSwitch(this, "showChanges", "delta", tr("Show Changes"), "Alt+C");
  byCost = makeSwitch(this, "colourByCost", "cost", tr("Colour by Cost"), "Alt+M");
  byError = makeSwitch(this, "colourByError", "unequal", tr("Colour by Error"), "Alt+X");
  for (QAction *action : switches())
    strip.addWidget(toolButton(action));
  byLayer->setChecked(true);
  auto showAgain = [this] {
    // A hidden panel may be behind the selection, and catches up when it is shown.
    if (facts && facts == selection.facts())
      showSelection();
  };
  for (const QAction *action : {byLayer, neighbourhood, byChange, byCost, byError})
    connect(action, &QAction::toggled, this, showAgain);
  auto *colourings = new QActionGroup(this);
  colourings->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  for (const auto &[action, colouring] : {std::pair(byDialect, Colouring::Dialect),
                                          {byChange, Colouring::Change},
                                          {byCost, Colouring::Cost},
                                          {byError, Colouring::Error}})
    connect(colourings->addAction(action), &QAction::toggled, this,
            [this, colouring = colouring](bool on) {
              if (on || canvas->look().colouring == colouring)
                canvas->setColouring(on ? colouring : Colouring::Category);
            });
  connect(&selection.numbers(), &Numbers::figuresChanged, this, [this, showAgain] {
    if (!byError->isChecked() || !facts || selection.numbers().isMeasuring(facts->original()))
      return;
    // The run was cancelled, or its inputs are no longer the current ones.
    if (!selection.numbers().figuresOf(facts->original()))
      byError->setChecked(false);
    else
      showAgain();
  });
  connect(&selection, &Selection::timesChanged, this, [this, showAgain] {
    if (!selection.times().empty() && !byCost->isChecked())
      byCost->setChecked(true);
    else if (byCost->isChecked())
      showAgain();
  });
  strip.addWidget(iconButton("find", tr("Find (Ctrl+F)"), [this] { bar->open(); }));
  strip.addWidget(iconButton("minus", tr("Zoom out (-)"), [this] { canvas->zoomBy(0.8); }));
  strip.addWidget(iconButton("add", tr("Zoom in (+)"), [this] { canvas->zoomBy(1.25); }));
  strip.addWidget(iconButton("fit", tr("Fit the whole graph (0)"), [this] { canvas->fit(); }));
}

void GraphPanel::showChanges() { byChange->setChecked(true); }

void GraphPanel::showNeighbourhood() { neighbourhood->setChecked(true); }

void GraphPanel::disableErrors() { byError->setEnabled(false); }

void GraphPanel::search() {
  const std::string words = bar->words();
  matches = facts && !words.empty() ? findOps(facts->snapshot(), words) : std::vector<uint32_t>();
  const auto next = std::ranges::lower_bound(matches, selection.op());
  bar->setResults(matches.size(), next == matches.end() ? 0 : next - matches.begin(),
                  words.empty() ? "" : "op");
  canvas->setGroup(words.empty() ? selection.group() : matches);
}

void GraphPanel::refresh() {
  const bool newStep = std::exchange(facts, selection.facts()) != selection.facts();
  if (newStep)
    search();
  else if (bar->words().empty())
    canvas->setGroup(selection.group());
  if (!facts) {
    newest.cancel();
    return present(Error{}, {});
  }
  const uint32_t op = selection.op();
  const bool recentre = neighbourhood->isChecked() && op != noIndex;
  if (picking && !recentre)
    return;
  if (const GraphScenePtr &scene = canvas->scene();
      !newStep && !pending && !recentre && scene && (op == noIndex || showsOp(*scene, op)))
    return canvas->selectNode(scene->nodeShowing(op));
  showSelection();
}

std::optional<QPointF> GraphPanel::placeOf(uint32_t node) const {
  if (node == noIndex || !canvas->nodeBox(node).intersects(canvas->viewport()))
    return std::nullopt;
  return QPointF(canvas->nodeBox(node).center().x(), canvas->nodeBox(node).top());
}

std::vector<GraphPanel::Anchor> GraphPanel::anchorsInView() const {
  constexpr size_t most = 4;
  const GraphScene &scene = *canvas->scene();
  std::multimap<double, Anchor> byDistance;
  for (uint32_t node = 0; node < scene.nodes.size(); ++node) {
    const uint32_t op = scene.graph().nodes[node].caption.mainOp;
    if (const std::optional<QPointF> point = placeOf(node);
        point && op != noIndex && !scene.nodes[node].expanded)
      byDistance.emplace(node == canvas->selectedNode()
                             ? -1
                             : (*point - canvas->viewport().center()).manhattanLength(),
                         Anchor{scene.facts->step, op, *point});
  }
  std::vector<Anchor> nearest;
  for (auto next = byDistance.begin(); next != byDistance.end() && nearest.size() < most; ++next)
    nearest.push_back(next->second);
  return nearest;
}

void GraphPanel::showSelection() {
  if (canvas->scene())
    anchors = anchorsInView();
  request(
      [op = selection.op(), around = neighbourhood->isChecked(), title = levelTitle,
       entry = selection.session().model()->signature](SceneRequest &request,
                                                       const std::vector<Anchor> &inView) {
        const GraphSource &source = *request.source;
        if (around && op != noIndex && op != 0) {
          request.graphs = graphsDownAround(source, op, request.grain);
          return;
        }
        request.graphs = graphsToOpen(source, op, entry, request.grain);
        request.revealed = op;
        if (op != noIndex || inView.empty() || request.graphs.back().level.title == title)
          return;
        // With nothing selected, the level that was in view stays while the step has it.
        std::vector<Graph> graphs = graphsDownTo(source, inView.front().op, request.grain);
        while (!graphs.empty() && graphs.back().level.title != title)
          graphs.pop_back();
        if (!graphs.empty())
          request.graphs = std::move(graphs);
      },
      {.keepView = true, .anchors = anchors});
}

void GraphPanel::request(FindGraphs find, const Arrival &arrival) {
  std::exchange(newest, {}).cancel();
  pending = true;
  // Another step's graph must not pass for this one's.
  if (!canvas->scene() || canvas->scene()->facts != facts)
    canvas->setMessage(tr("Laying out the graph…"));
  canvas->setCursor(Qt::BusyCursor);
  std::shared_ptr<const OpFigures> figures;
  if (byError->isChecked() && facts->step->succeeded()) {
    selection.numbers().measure(facts->original());
    const auto measured = selection.numbers().figuresOf(facts->original());
    if (measured && !*measured)
      return present(
          Error{measured->error().message + "\nTurn Colour by Error off to see this step's graph."},
          {});
    if (measured)
      figures = {measured, &**measured};
  }
  const SceneRequest wanted{.facts = facts,
                            .grain = {.layersAbove = byLayer->isChecked() ? smallLevel : SIZE_MAX},
                            .expanded = expanded,
                            .changes = byChange->isChecked(),
                            .costEntry = byCost->isChecked()
                                             ? std::optional(selection.session().model()->signature)
                                             : std::nullopt,
                            .times = selection.times(),
                            .figures = figures};
  pool.start([this, find = std::move(find), wanted, arrival, style = canvas->nodeStyle(),
              cancel = newest] {
    if (cancel.cancelled())
      return;
    SceneRequest request = wanted;
    request.source = std::make_shared<GraphSource>(wanted.facts->snapshot(), wanted.facts->marked);
    Arrival followed = arrival;
    for (Anchor &anchor : followed.anchors)
      anchor.op = followOp(anchor.step, anchor.op, wanted.facts->step);
    std::erase_if(followed.anchors, [](const Anchor &anchor) { return anchor.op == noIndex; });
    find(request, followed.anchors);
    QMetaObject::invokeMethod(
        this,
        [this, cancel, followed, scene = buildScene(std::move(request), style, layouts, cancel)] {
          if (!cancel.cancelled())
            present(scene, followed);
        });
  });
}

void GraphPanel::present(const Result<GraphScenePtr> &scene, const Arrival &arrival) {
  pending = false;
  canvas->unsetCursor();
  if (scene) {
    const GraphScene &shown = **scene;
    uint32_t node = selection.facts() == facts ? shown.nodeShowing(selection.op()) : noIndex;
    if (const auto named = std::ranges::find(shown.nodes, arrival.key, &GraphScene::Node::key);
        !arrival.key.empty() && named != shown.nodes.end())
      node = named - shown.nodes.begin();
    const bool sameLevel =
        std::exchange(levelTitle, shown.graph().level.title) == shown.graph().level.title;
    const auto anchor = std::ranges::find_if(arrival.anchors, [&](const Anchor &each) {
      return shown.nodeShowing(each.op) != noIndex && (sameLevel || showsOp(shown, each.op));
    });
    canvas->setScene(*scene, arrival.keepView && (sameLevel || anchor != arrival.anchors.end()));
    if (node != noIndex && arrival.point)
      canvas->pin(node, *arrival.point);
    else if (anchor != arrival.anchors.end())
      canvas->pin(shown.nodeShowing(anchor->op), anchor->point);
    canvas->selectNode(node);
  } else {
    canvas->setMessage(toQt(scene.error().message));
  }
  breadcrumbs->showPath(canvas->scene() ? canvas->scene()->graphs : std::vector<Graph>());
  if (whenShown)
    std::exchange(whenShown, {})();
}

void GraphPanel::openNode(uint32_t node, uint32_t callee) {
  if (!canvas->scene()->graph().nodes[node].opens)
    return;
  request(
      [scene = canvas->scene(), node, callee](SceneRequest &request, const auto & /*anchors*/) {
        const GraphSource &source = *request.source;
        request.graphs = scene->graphs;
        // By way of the frames around it, which come before it.
        for (uint32_t i = 0; i <= node; ++i)
          if (i == node ||
              (scene->nodes[i].expanded && scene->nodes[i].box.contains(scene->nodes[node].box)))
            request.graphs.push_back(buildGraph(
                source,
                i == node && callee != noIndex
                    ? levelInside(source.snapshot, callee)
                    : levelInside(source, request.graphs.back(), scene->graph().nodes[i]),
                request.grain));
      },
      {});
}

void GraphPanel::toggleNode(uint32_t node) {
  const GraphScenePtr scene = canvas->scene();
  const GraphScene::Node &toggled = scene->nodes[node];
  if (toggled.key.empty())
    return;
  // The frames that a selection opened stay too.
  for (const GraphScene::Node &other : scene->nodes)
    if (other.expanded && !other.key.empty())
      expanded.insert(other.key);
  if (toggled.expanded)
    expanded.erase(toggled.key);
  else
    expanded.insert(toggled.key);
  request(
      [scene](SceneRequest &request, const auto & /*anchors*/) { request.graphs = scene->graphs; },
      {.keepView = true, .key = toggled.key, .point = placeOf(node)});
}

void GraphPanel::showLevel(size_t depth) {
  const GraphScenePtr scene = canvas->scene();
  if (!scene || depth + 1 >= scene->graphs.size())
    return;
  neighbourhood->setChecked(false);
  request(
      [scene, depth](SceneRequest &request, const auto & /*anchors*/) {
        request.graphs.assign(scene->graphs.begin(),
                              scene->graphs.begin() + static_cast<ptrdiff_t>(depth) + 1);
      },
      {});
}

void GraphPanel::makePicture(PictureFormat format, const QString &path) {
  if (pending && facts) {
    whenShown = [this, format, path] { makePicture(format, path); };
  } else if (!canvas->scene() || facts != selection.facts()) {
    emit pictureMade(Error{"There is no graph to export. Select a step that has run."}, path);
  } else {
    pool.start([this, format, path, scene = canvas->scene(), style = canvas->nodeStyle(),
                colouring = canvas->look().colouring] {
      const Result<std::string> bytes = pictureOf(*scene, style, colouring, format);
      QMetaObject::invokeMethod(this, [this, bytes, path] { emit pictureMade(bytes, path); });
    });
  }
}

} // namespace stepwell
