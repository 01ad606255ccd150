// The graph of the selected step: chooses the level to show, and has it built in the background.
#pragma once

#include "views/graph/GraphExport.h"
#include "views/graph/SceneBuilder.h"

#include <QThreadPool>
#include <QWidget>

#include <functional>
#include <optional>

class QBoxLayout;

namespace stepwell {

class Breadcrumbs;
class FindBar;
class GraphCanvas;
class Selection;

class GraphPanel : public QWidget {
  Q_OBJECT
public:
  explicit GraphPanel(Selection &selection, QWidget *parent = nullptr);
  ~GraphPanel() override;

  FindBar &findBar() const { return *bar; }
  /// The checkable actions that choose what the graph shows.
  QList<QAction *> switches() const {
    return {byLayer, neighbourhood, byDialect, byChange, byCost, byError};
  }
  void showChanges();
  void showNeighbourhood();
  /// For IR that belongs to no step of the workspace, and so cannot be run.
  void disableErrors();
  /// Draws the graph that shows, or is being laid out, and then emits pictureMade().
  void makePicture(PictureFormat format, const QString &path);

signals:
  void pictureMade(const stepwell::Result<std::string> &bytes, const QString &path);

private:
  /// An op in view, whose node is to stay where it is.
  struct Anchor {
    StepPtr step;
    uint32_t op = noIndex;
    /// The middle of the node's top, in the widget.
    QPointF point;
  };
  /// What the view does when a scene arrives.
  struct Arrival {
    bool keepView = false;
    /// The node to select, in place of the selected op's, and where it was in the widget.
    std::string key;
    std::optional<QPointF> point;
    /// The first of these that the new scene shows stays in its place.
    std::vector<Anchor> anchors;
  };
  /// Fills in the graphs of a request, on the background thread. The anchors are of its step.
  using FindGraphs = std::function<void(SceneRequest &, const std::vector<Anchor> &)>;

  void addTools(QBoxLayout &strip);
  void refresh();
  void showSelection();
  /// Cancels the request before it, so that only the newest scene is ever shown.
  void request(FindGraphs find, const Arrival &arrival);
  void present(const Result<GraphScenePtr> &scene, const Arrival &arrival);
  void openNode(uint32_t node, uint32_t callee);
  void toggleNode(uint32_t node);
  void showLevel(size_t depth);
  void search();
  std::optional<QPointF> placeOf(uint32_t node) const;
  /// The selected node if it is in view, and then those nearest to the middle.
  std::vector<Anchor> anchorsInView() const;

  Selection &selection;
  GraphCanvas *canvas;
  FindBar *bar;
  Breadcrumbs *breadcrumbs;
  QAction *byLayer = nullptr;
  QAction *neighbourhood = nullptr;
  QAction *byDialect = nullptr;
  QAction *byChange = nullptr;
  QAction *byCost = nullptr;
  QAction *byError = nullptr;
  /// The step that is shown or being laid out.
  StepFactsPtr facts;
  std::vector<uint32_t> matches;
  std::set<std::string> expanded;
  /// Of the last level shown.
  std::string levelTitle;
  /// Of the last scene shown.
  std::vector<Anchor> anchors;
  bool picking = false;
  bool pending = false;
  std::function<void()> whenShown;
  Cancellation newest;
  /// Only the pool's one thread touches it.
  LayoutCache layouts;
  QThreadPool pool;
};

} // namespace stepwell
