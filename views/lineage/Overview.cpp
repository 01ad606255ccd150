// A chart of the whole run: ops by dialect above, and each pass's time below.
#include "views/lineage/Overview.h"

#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace stepwell {

static constexpr int margin = 10, widestColumn = 48;

Overview::Overview(Selection &selection, QWidget *parent) : QWidget(parent), selection(selection) {
  setAccessibleName(tr("Overview of ops and time by step"));
  setFocusPolicy(Qt::StrongFocus);
  setTipSource(this, [this](const QPoint &point) { return describe(rowAt(point.x())); });
  auto *refresher = new Refresher(this, [this] { count(); });
  connect(&selection.session(), &Session::rowsChanged, refresher, &Refresher::request);
  connect(&selection, &Selection::stepChanged, this, [this] {
    setAccessibleDescription(describe(this->selection.rowIndex()));
    update();
  });
}

void Overview::count() {
  shown.clear();
  dialects.clear();
  for (const StepPtr &step : selection.session().steps()) {
    const proto::Summary summary = printedSummary(*step);
    shown.push_back({step, countDialects(summary), summary.op_count() - 1});
    for (const NameCount &dialect : shown.back().dialects)
      if (std::ranges::count(dialects, dialect.name) == 0)
        dialects.push_back(dialect.name);
  }
  update();
}

QRect Overview::plot() const {
  const int axis = fontMetrics().horizontalAdvance("000,000 ops");
  return rect().adjusted(margin + axis, margin + fontMetrics().height() + 6, -margin, -margin);
}

QRect Overview::columnRect(size_t row) const {
  const QRect area = plot();
  const double pitch = std::min<double>(
      widestColumn, area.width() / std::max<double>(1, static_cast<double>(shown.size())));
  auto edge = [&](size_t at) {
    return area.left() + static_cast<int>(pitch * static_cast<double>(at));
  };
  return {edge(row), area.top(), std::max(1, edge(row + 1) - edge(row)), area.height()};
}

size_t Overview::rowAt(int x) const {
  size_t row = 0;
  while (row + 1 < shown.size() && columnRect(row).right() < x)
    ++row;
  return row;
}

QString Overview::describe(size_t row) const {
  const Session &session = selection.session();
  if (row >= shown.size() || row >= session.rows().size())
    return {};
  QString text = tr("%1  %2, %3")
                     .arg(numberText(row), stepTitle(session, session.rows()[row]),
                          timeText(shown[row].step->passMs));
  for (const NameCount &dialect : shown[row].dialects)
    text += "\n" + toQt(dialect.name) + ": " + countText(dialect.count, tr("op"));
  return text;
}

/// It names the selected step's dialects with their counts, so that colour is not the only clue.
void Overview::paintLegend(QPainter &painter) const {
  if (selection.rowIndex() >= shown.size())
    return;
  const int height = fontMetrics().height();
  int x = plot().left();
  for (const NameCount &dialect : shown[selection.rowIndex()].dialects) {
    const QString label = toQt(dialect.name) + ' ' + numberText(dialect.count);
    const int length = fontMetrics().horizontalAdvance(label);
    if (x + 14 + length > width())
      break;
    painter.fillRect(x, margin + (height - 9) / 2, 9, 9, dialectColour(dialect.name));
    painter.setPen(theme().text);
    painter.drawText(QRect(x + 14, margin, length + 2, height), Qt::AlignVCenter, label);
    x += length + 28;
  }
}

void Overview::paintEvent(QPaintEvent *) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().base);
  if (shown.empty())
    return;
  size_t mostOps = 1;
  double longest = 0.1;
  for (const Column &column : shown) {
    mostOps = std::max(mostOps, column.ops);
    if (column.step->kind == StepKind::Pass)
      longest = std::max(longest, column.step->passMs);
  }
  const QRect area = plot();
  const int gap = 8, timeHeight = area.height() / 4, opsHeight = area.height() - timeHeight - gap;
  for (size_t row = 0; row < shown.size(); ++row) {
    const Column &column = shown[row];
    const QRectF bar = columnRect(row).adjusted(0, 0, columnRect(row).width() > 4 ? -1 : 0, 0);
    if (row == selection.rowIndex())
      painter.fillRect(columnRect(row).adjusted(-1, -3, 0, 3), theme().selection);
    // A module grows fiftyfold on its way down, which would flatten the first steps.
    const double scale =
        opsHeight / std::sqrt(static_cast<double>(mostOps) *
                              static_cast<double>(std::max<size_t>(column.ops, 1)));
    double bottom = area.top() + opsHeight;
    for (const std::string &name : dialects)
      if (auto found = std::ranges::find(column.dialects, name, &NameCount::name);
          found != column.dialects.end()) {
        bottom -= scale * found->count;
        painter.fillRect(QRectF(bar.left(), bottom, bar.width(), scale * found->count),
                         dialectColour(name));
      }
    const double time = column.step->kind == StepKind::Pass
                            ? std::max(1.0, timeHeight * column.step->passMs / longest)
                            : 0;
    painter.fillRect(QRectF(bar.left(), bar.bottom() - time, bar.width(), time), theme().muted);
    if (row == selection.rowIndex()) {
      painter.setPen(QPen(theme().accent, hasFocus() ? 2 : 1));
      painter.drawRect(columnRect(row).adjusted(-1, -3, -1, 2));
    }
  }
  painter.setPen(theme().muted);
  auto label = [&](int top, const QString &text) {
    painter.drawText(QRect(0, top, area.left() - 8, 2 * fontMetrics().height()), Qt::AlignRight,
                     text);
  };
  label(area.top(), countText(mostOps, tr("op")) + tr("\n√ scale"));
  label(area.bottom() - timeHeight, timeText(longest));
  paintLegend(painter);
}

void Overview::mouseMoveEvent(QMouseEvent *event) {
  if (const size_t row = rowAt(event->pos().x()); row < selection.session().rows().size())
    selection.selectRow(row);
}

void Overview::keyPressEvent(QKeyEvent *event) {
  const bool left = event->key() == Qt::Key_Left;
  if (!left && event->key() != Qt::Key_Right)
    return QWidget::keyPressEvent(event);
  if (const size_t row = selection.rowIndex() + (left ? SIZE_MAX : 1);
      row <= selection.session().lastRun())
    selection.selectRow(row);
}

} // namespace stepwell
