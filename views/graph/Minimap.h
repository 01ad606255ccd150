// The whole graph in small, beside the canvas, with its marks and the part in view.
#pragma once

#include "views/graph/GraphPainter.h"

#include <QPixmap>
#include <QWidget>

namespace stepwell {

class Minimap : public QWidget {
  Q_OBJECT
public:
  /// It takes this much from the canvas's right side while it shows.
  static constexpr int stripWidth = 76;

  explicit Minimap(QWidget *canvas);

  /// Takes null for none.
  void setScene(GraphScenePtr shown, Colouring colours);
  /// The part of the scene that the canvas shows.
  void setView(const QRectF &area);

signals:
  /// A point of the scene was clicked or dragged over.
  void pointed(const QPointF &point);

protected:
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override;
  void mouseMoveEvent(QMouseEvent *event) override;
  void mouseReleaseEvent(QMouseEvent *event) override;

private:
  QTransform toMap() const;
  void drawNodes();

  GraphScenePtr scene;
  Colouring colouring = Colouring::Category;
  QRectF view;
  QPixmap picture;
  bool pictureIsDark = false;
};

} // namespace stepwell
