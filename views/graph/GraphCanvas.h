// The surface on which a graph scene is panned, zoomed and clicked.
#pragma once

#include "views/graph/GraphPainter.h"

#include <QWidget>

namespace stepwell {

class Minimap;

class GraphCanvas : public QWidget {
  Q_OBJECT
public:
  explicit GraphCanvas(QWidget *parent = nullptr);

  const NodeStyle &nodeStyle() const { return sizes; }
  /// Null while a message shows instead.
  const GraphScenePtr &scene() const { return shown; }
  /// A small graph opens fitted, and any other at its top, at a size that can be read. If the view
  /// is kept, so is a zoom that the user has chosen.
  void setScene(GraphScenePtr scene, bool keepView);
  /// Moves the view so that the middle of the node's top lies at this point of the widget.
  void pin(uint32_t node, const QPointF &point);
  const GraphLook &look() const { return looks; }
  void setColouring(Colouring colouring);
  void setMessage(const QString &text);

  uint32_t selectedNode() const { return looks.selected; }
  /// Also brings the node into view. Takes noIndex for none.
  void selectNode(uint32_t node);
  /// The ops that are selected along with the node, in order.
  void setGroup(std::vector<uint32_t> ops);
  /// The part of the widget that shows the graph, which is all but the minimap.
  QRectF viewport() const;
  /// Where a node lies within the widget.
  QRectF nodeBox(uint32_t node) const;

  void zoomBy(double factor);
  void fit();

signals:
  /// `op` is the node's own, or the folded constant that was hit. It is noIndex off any node.
  void picked(uint32_t op);
  /// `callee` is the function whose row was hit, or noIndex.
  void opened(uint32_t node, uint32_t callee);
  /// The node is to expand in place, or to collapse.
  void toggled(uint32_t node);
  void leaveRequested();

protected:
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;
  void mouseDoubleClickEvent(QMouseEvent *event) override;
  void wheelEvent(QWheelEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  QTransform toWidget() const;
  double fittingScale() const;
  double startingScale() const;
  /// The node's line under a point of the scene; null if there is none.
  const GraphScene::Line *lineAt(uint32_t node, const QPointF &scenePoint) const;
  uint32_t nodeAt(const QPointF &point) const;
  void pick(uint32_t node, const QPointF &scenePoint = {});
  void pickNeighbour(bool downstream);
  void pickBeside(int direction);
  bool pan(int key);
  void lightGroup();
  QString tipAt(const QPointF &point) const;
  void zoomAround(const QPointF &point, double factor);
  /// Moves the view so that this point of the scene is at its middle, within the scene's bounds.
  void lookAt(const QPointF &point);

  NodeStyle sizes;
  GraphScenePtr shown;
  QString message;
  GraphLook looks;
  Minimap *minimap;
  std::vector<uint32_t> group;
  /// Of the last scene, which a message does not change.
  QSizeF extent;
  QPointF centre;
  double scale = 1;
  /// The user has chosen the scale.
  bool zoomed = false;
  QPointF grabbedAt;
  bool dragged = false;
};

} // namespace stepwell
