// A scroll bar that shows where the marked rows of a listing or a diff lie.
#include "views/code/MarkedScrollBar.h"

#include "views/common/Theme.h"

#include <QPainter>

namespace stepwell {

void MarkedScrollBar::rowsChanged() {
  marks.clear();
  update();
}

const std::vector<OpMark> &MarkedScrollBar::ticks() {
  if (std::ssize(marks) == height())
    return marks;
  marks.assign(height(), OpMark::None);
  if (marks.empty() || !layout.facts() || layout.facts()->marked.ops.marked.empty())
    return marks;
  // While all rows are in view, each tick stands beside its row.
  const uint64_t lines = std::max<uint64_t>(layout.height(), pageStep());
  for (size_t row = 0; row < layout.rows().size(); ++row) {
    OpMark &tick = marks[((2 * uint64_t{layout.top(row)}) + 1) * marks.size() / (2 * lines)];
    tick = std::max(tick, layout.marksOf(row).gravest());
  }
  return marks;
}

void MarkedScrollBar::paintEvent(QPaintEvent *event) {
  QScrollBar::paintEvent(event);
  QPainter painter(this);
  const std::vector<OpMark> &shown = ticks();
  for (const OpMark mark : {OpMark::Stuck, OpMark::Blamed})
    for (int y = 0; y < std::ssize(shown); ++y)
      if (shown[y] == mark)
        painter.fillRect(width() - 4, y - 1, 4, mark == OpMark::Blamed ? 4 : 2, markColour(mark));
}

} // namespace stepwell
