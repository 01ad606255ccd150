// What the mouse and the keys do in a CodeView.
#include "core/base/MlirWords.h"
#include "core/ir/Help.h"
#include "views/code/CodeView.h"
#include "views/common/Selection.h"
#include "views/common/Words.h"

#include <QApplication>
#include <QClipboard>
#include <QMouseEvent>
#include <QScrollBar>

namespace stepwell {

using Kind = DiffRow::Kind;

void CodeView::mousePressEvent(QMouseEvent *event) {
  const size_t row = rowUnder(event->pos());
  if (row == layout.rows().size())
    return selection.selectOp(noIndex);
  const bool folded = layout.rows()[row].kind == Kind::Folded;
  const CodePainter::Hit hit = painter.hit(layout, row, rowBox(row), event->pos());
  if (hit.foldMark && layout.opensRegion(row))
    return toggleFoldAt(row);
  if (folded || hit.collapsed)
    expand(row);
  moveCursor(row, !folded && event->modifiers().testFlag(Qt::ShiftModifier));
  pointAt(nameAt(hit));
  if (lit.name && (event->modifiers().testFlag(Qt::ControlModifier) ||
                   event->type() == QEvent::MouseButtonDblClick))
    goToDefinition();
}

void CodeView::mouseMoveEvent(QMouseEvent *event) {
  if (cursor != noRow && event->buttons().testFlag(Qt::LeftButton) &&
      rowUnder(event->pos()) != cursor)
    moveCursor(rowUnder(event->pos()), true);
}

void CodeView::keyPressEvent(QKeyEvent *event) {
  if (layout.rows().empty())
    return QAbstractScrollArea::keyPressEvent(event);
  const bool extend = event->modifiers().testFlag(Qt::ShiftModifier);
  const size_t row = cursor != noRow ? cursor : layout.rowAt(verticalScrollBar()->value());
  if (event->matches(QKeySequence::Copy)) {
    copy();
  } else if (event->matches(QKeySequence::SelectAll)) {
    anchor = 0;
    cursor = layout.rows().size() - 1;
    viewport()->update();
  } else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
    moveCursor(event->key() == Qt::Key_Down ? row + 1 : std::max<size_t>(row, 1) - 1, extend);
  } else if (event->key() == Qt::Key_Home || event->key() == Qt::Key_End) {
    moveCursor(event->key() == Qt::Key_Home ? 0 : layout.rows().size(), extend);
  } else if (event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown) {
    const int page = verticalScrollBar()->pageStep() * (event->key() == Qt::Key_PageUp ? -1 : 1);
    verticalScrollBar()->setValue(verticalScrollBar()->value() + page);
    // Within a row that is taller than the view, the cursor stays.
    if (const size_t next = layout.rowAt(std::max(0, static_cast<int>(layout.top(row)) + page));
        next != row)
      moveCursor(next, extend);
  } else if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
    pointAlong(event->key() == Qt::Key_Left ? -1 : 1);
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    expand(row);
    moveCursor(row, false);
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

QString CodeView::tipAt(const QPoint &point) const {
  const size_t row = rowUnder(point);
  if (row == layout.rows().size())
    return {};
  const CodePainter::Hit hit = painter.hit(layout, row, rowBox(row), point);
  if (!hit.cell)
    return {};
  if (hit.collapsed)
    return tr("Click, or press Enter, to show all of this line.");
  const StepFacts &facts = *layout.facts();
  const Listing &listing = layout.listingOf(*hit.cell);
  const uint32_t line = hit.cell->line();
  QStringList tips;
  for (const uint32_t op : {listing.owner(line), listing.subject(line)})
    if (const size_t at = op == noIndex ? std::string_view::npos : listing.findName(line, op);
        at <= hit.character && hit.character < endOfName(listing.line(line), at))
      tips = {toQt(helpFor(opName(listing.snapshot(), op)))};
  if (!hit.cell->old && facts.markedOps[line] != noIndex)
    tips << markText(facts, facts.markedOps[line]);
  tips.removeAll(QString());
  return tips.join('\n');
}

void CodeView::copy() const {
  if (cursor == noRow)
    return;
  QString text;
  for (size_t row = std::min(anchor, cursor); row <= std::max(anchor, cursor); ++row) {
    const DiffRow &entry = layout.rows()[row];
    const QString margin = mode == Mode::Diff ? " " : "";
    if (entry.kind == Kind::Same || entry.kind == Kind::Folded) {
      for (uint32_t i = 0; i < entry.count; ++i)
        text += margin + toQt(layout.facts()->listing.line(entry.after + i)) + '\n';
      continue;
    }
    for (const CodeLayout::Cell &cell : layout.cells(row))
      text += (cell.old ? '-' : '+') + toQt(layout.listingOf(cell).line(cell.line())) + '\n';
  }
  QApplication::clipboard()->setText(text);
}

} // namespace stepwell
