// The whole graph in small.
#include "views/graph/Minimap.h"

#include "views/common/Theme.h"

#include <QMouseEvent>
#include <QPainter>

namespace stepwell {
namespace {

constexpr int border = 6;
/// The marks have a column of their own, since a node may be smaller than a pixel.
constexpr int tickWidth = 5;

/// So that the marks stand out.
QColor subdued(QColor colour) {
  colour.setAlphaF(0.55F);
  return colour;
}

} // namespace

Minimap::Minimap(QWidget *canvas) : QWidget(canvas) {
  setAccessibleName(tr("Map of the graph"));
  setCursor(Qt::PointingHandCursor);
  hide();
}

void Minimap::setScene(GraphScenePtr shown, Colouring colours) {
  scene = std::move(shown);
  colouring = colours;
  picture = {};
  if (!scene)
    hide();
}

void Minimap::setView(const QRectF &area) {
  view = area;
  const QRect strip(parentWidget()->width() - stripWidth, 0, stripWidth, parentWidget()->height());
  if (strip.size() != size())
    picture = {};
  setGeometry(strip);
  update();
}

QTransform Minimap::toMap() const {
  const QSizeF whole = scene->bounds.size().expandedTo({1, 1});
  const double across = (width() - (2 * border) - tickWidth) / whole.width();
  // A network is far taller than wide, and in proportion would be a hair. A wide graph is
  // stretched only so far.
  const double down = std::min((height() - (2 * border)) / whole.height(),
                               std::max(3 * across, stripWidth / whole.height()));
  return QTransform::fromTranslate(border, border).scale(across, down);
}

void Minimap::drawNodes() {
  picture = QPixmap(size() * devicePixelRatio());
  picture.setDevicePixelRatio(devicePixelRatio());
  picture.fill(theme().window);
  pictureIsDark = theme().dark;
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  const QTransform transform = toMap();
  auto boxOf = [&](const GraphScene::Node &node) {
    QRectF box = transform.mapRect(node.box);
    box.setSize(box.size().expandedTo({1, 1}));
    return box;
  };
  for (uint32_t i = 0; i < scene->nodes.size(); ++i)
    painter.fillRect(boxOf(scene->nodes[i]), scene->nodes[i].expanded
                                                 ? theme().hover
                                                 : subdued(nodeColour(*scene, i, colouring)));
  for (const OpMark mark : {OpMark::Stuck, OpMark::Blamed})
    for (const GraphScene::Node &node : scene->nodes)
      if (const QRectF box = boxOf(node); node.mark == mark) {
        if (!node.expanded)
          painter.fillRect(box, markColour(mark));
        painter.fillRect(
            QRectF(width() - tickWidth, box.top(), tickWidth, mark == OpMark::Blamed ? 4 : 2),
            markColour(mark));
      }
}

void Minimap::paintEvent(QPaintEvent * /*event*/) {
  if (picture.isNull() || pictureIsDark != theme().dark)
    drawNodes();
  QPainter painter(this);
  painter.drawPixmap(0, 0, picture);
  painter.setPen(theme().border);
  painter.drawLine(rect().topLeft(), rect().bottomLeft());
  painter.setPen(QPen(theme().accent, 2));
  painter.drawRect(toMap().mapRect(view) & QRectF(rect().adjusted(2, 1, -tickWidth - 1, -1)));
}

void Minimap::mousePressEvent(QMouseEvent *event) { mouseMoveEvent(event); }

void Minimap::mouseMoveEvent(QMouseEvent *event) {
  if (scene)
    emit pointed(toMap().inverted().map(event->position()));
}

// The canvas below would take it for a click on a node.
void Minimap::mouseReleaseEvent(QMouseEvent *event) { event->accept(); }

} // namespace stepwell
