// Each element's error against its reference value, with the band that is allowed.
#include "views/validate/ErrorPlot.h"

#include "views/common/Theme.h"

#include <QPainter>
#include <QPainterPath>

namespace stepwell {

ErrorPlot::ErrorPlot(QWidget *parent) : QWidget(parent) {
  setAccessibleName(tr("Plot of the errors"));
  setMinimumHeight(150);
}

void ErrorPlot::setErrors(std::vector<ErrorPoint> errors) {
  points = std::move(errors);
  std::ranges::sort(points, {}, &ErrorPoint::reference);
  update();
}

void ErrorPlot::paintEvent(QPaintEvent * /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  painter.setPen(theme().muted);
  if (points.empty()) {
    painter.drawText(rect(), Qt::AlignCenter, tr("No errors to plot."));
    return;
  }
  const ErrorPoint &least = points.front(), &most = points.back();
  double top = 0;
  for (const ErrorPoint &point : points)
    top = std::max(top, std::abs(point.error));
  top = top > 0 ? top : most.allowed > 0 ? most.allowed : 1;

  const double line = fontMetrics().height();
  const double margin = fontMetrics().horizontalAdvance("-8.88e-88") + 16;
  const QRectF frame = QRectF(rect()).adjusted(margin, line + 12, -14, -line - 12);
  const QRectF area = frame.adjusted(8, 8, -8, -8);
  auto height = [&](double error) { return area.center().y() - error / top * area.height() / 2; };
  const double span = most.reference - least.reference;
  auto across = [&](const ErrorPoint &point) {
    return area.left() +
           (span > 0 ? (point.reference - least.reference) / span : 0.5) * area.width();
  };
  QPolygonF band;
  auto widen = [&](double x, const ErrorPoint &point) {
    band.prepend({x, std::max(height(point.allowed), frame.top())});
    band.append({x, std::min(height(-point.allowed), frame.bottom())});
  };
  widen(frame.left(), least);
  for (const ErrorPoint &point : points)
    widen(across(point), point);
  widen(frame.right(), most);
  QPainterPath outline;
  outline.addPolygon(band);
  painter.fillPath(outline, theme().added);
  for (const double error : {-top, 0.0, top})
    painter.drawText(QRectF(0, height(error) - line / 2, margin - 6, line), Qt::AlignRight,
                     QString::number(error, 'g', 3));
  const QRectF below(frame.left(), frame.bottom() + 4, frame.width(), line);
  painter.drawText(below, Qt::AlignLeft, QString::number(least.reference, 'g', 4));
  painter.drawText(below, Qt::AlignHCenter, tr("Reference value"));
  painter.drawText(below, Qt::AlignRight, QString::number(most.reference, 'g', 4));
  painter.drawText(QRectF(frame.left(), 6, frame.width(), line), Qt::AlignLeft,
                   tr("Program minus reference. The green band is allowed."));
  painter.setPen(theme().border);
  painter.drawRect(frame);
  painter.drawLine(QPointF(frame.left(), height(0)), QPointF(frame.right(), height(0)));

  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  const double radius = points.size() > 100 ? 1.6 : 3;
  for (const ErrorPoint &point : points) {
    painter.setBrush(std::abs(point.error) > point.allowed ? theme().error : theme().accent);
    painter.drawEllipse(QPointF(across(point), height(point.error)), radius, radius);
  }
}

} // namespace stepwell
