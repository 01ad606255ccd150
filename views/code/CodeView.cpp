// A read-only view of IR or of a diff: scrolling, selecting and keys.
#include "views/code/CodeView.h"

#include "core/analysis/Help.h"
#include "core/base/MlirWords.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QApplication>
#include <QClipboard>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace stepwell {
namespace {

using Kind = DiffRow::Kind;
using Style = CodePainter::Style;

constexpr uint32_t contextLines = 3;
constexpr int topMargin = 4;

std::vector<DiffRow> rowsOf(const StepFacts &facts, Style style) {
  if (style != Style::Listing) {
    if (!facts.previous)
      return {};
    const std::vector<DiffRow> rows = interleaveByLayer(
        diffRows(*facts.step->diff, facts.previous->size(), facts.listing.size(), contextLines),
        *facts.previous, facts.listing);
    return style == Style::SideBySide ? sideBySide(rows) : rows;
  }
  std::vector<DiffRow> rows(facts.listing.size());
  for (uint32_t line = 0; line < rows.size(); ++line)
    rows[line].after = line;
  return rows;
}

} // namespace

CodeView::CodeView(Selection &selection, Mode mode, QWidget *parent)
    : QAbstractScrollArea(parent), selection(selection), mode(mode),
      painter(mode == Mode::Diff ? Style::Inline : Style::Listing) {
  setObjectName(mode == Mode::Diff ? "diff" : "ir");
  setAccessibleName(mode == Mode::Diff ? tr("Diff") : tr("IR"));
  setFrameShape(NoFrame);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto *refresher = new Refresher(this, [this] { refresh(); });
  connect(&selection, &Selection::stepChanged, refresher, &Refresher::request);
  connect(&selection, &Selection::opChanged, refresher, &Refresher::request);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &CodeView::moved);
}

void CodeView::refresh() {
  const bool newStep = layout.facts() != selection.facts();
  if (newStep)
    loadStep();
  groupLines.clear();
  for (const uint32_t op : selection.group())
    groupLines.push_back(opAt(layout.facts()->snapshot(), op).first_line());
  // On coming to a step, what it changed matters more than an op that it left alone.
  showSelectedOp(/*unfold=*/!newStep);
  viewport()->update();
  if (newStep)
    emit loaded();
  emit moved();
}

void CodeView::loadStep() {
  const StepFactsPtr &facts = selection.facts();
  const bool sameText =
      facts && layout.facts() && facts->step->snapshot == layout.facts()->step->snapshot;
  trail.clear();
  layOut();
  if (!sameText)
    verticalScrollBar()->setValue(0);
}

void CodeView::layOut() {
  anchor = cursor = noRow;
  pointAt({});
  layout = {};
  if (const StepFactsPtr &facts = selection.facts()) {
    painter.fitGutter(*facts);
    layout = {facts, rowsOf(*facts, painter.shownAs()), painter.columnsIn(viewport()->width()),
              painter.shownAs() == Style::SideBySide};
  }
  updateScrollRange();
}

void CodeView::setSideBySide(bool on) {
  painter = CodePainter(on ? Style::SideBySide : Style::Inline);
  if (!layout.facts() || layout.facts() != selection.facts())
    return;
  const uint32_t line = currentLine();
  layOut();
  if (const size_t row = layout.rowOfLine(line); row < layout.rows().size())
    verticalScrollBar()->setValue(static_cast<int>(layout.top(row)));
  showSelectedOp(/*unfold=*/true);
  viewport()->update();
}

void CodeView::expand(size_t row) {
  layout.expand(row);
  updateScrollRange();
}

void CodeView::showSelectedOp(bool unfold) {
  const uint32_t op = selection.op();
  if (layout.rows().empty() || (cursor != noRow && opOfRow(cursor) == op))
    return;
  anchor = cursor = noRow;
  pointAt({});
  if (op == noIndex)
    return;
  const uint32_t line = opAt(layout.facts()->snapshot(), op).first_line();
  size_t row = layout.rowOfLine(line);
  if (row == layout.rows().size())
    return;
  if (layout.rows()[row].kind == Kind::Folded) {
    if (!unfold)
      return;
    expand(row);
    row = layout.rowOfLine(line);
  }
  anchor = cursor = row;
  scrollTo(row);
}

void CodeView::updateScrollRange() {
  const int page = std::max(1, (viewport()->height() - topMargin) / painter.lineHeight());
  verticalScrollBar()->setPageStep(page);
  verticalScrollBar()->setRange(0, std::max(0, static_cast<int>(layout.height()) - page));
  verticalScrollBar()->setEnabled(verticalScrollBar()->maximum() > 0);
}

void CodeView::scrollTo(size_t row) {
  QScrollBar *bar = verticalScrollBar();
  const auto top = static_cast<int>(layout.top(row));
  const auto bottom = static_cast<int>(layout.top(row + 1));
  const int page = bar->pageStep();
  if (bottom < bar->value() || top > bar->value() + page)
    bar->setValue(top - (page / 3));
  else
    bar->setValue(std::min(top, std::max(bar->value(), bottom - page)));
}

QRect CodeView::rowBox(size_t row) const {
  const int top = static_cast<int>(layout.top(row)) - verticalScrollBar()->value();
  const auto lines = static_cast<int>(layout.top(row + 1) - layout.top(row));
  return {0, topMargin + (top * painter.lineHeight()), viewport()->width(),
          lines * painter.lineHeight()};
}

size_t CodeView::rowUnder(const QPoint &point) const {
  const int line = verticalScrollBar()->value() + ((point.y() - topMargin) / painter.lineHeight());
  return layout.rowAt(std::max(0, line));
}

uint32_t CodeView::opOfRow(size_t row) const {
  const DiffRow &entry = layout.rows()[row];
  if (entry.kind == Kind::Folded || entry.after == noIndex)
    return noIndex;
  return layout.facts()->listing.subject(entry.after);
}

void CodeView::moveCursor(size_t row, bool extend) {
  cursor = std::min(row, layout.rows().size() - 1);
  anchor = extend && anchor != noRow ? anchor : cursor;
  pointAt({});
  scrollTo(cursor);
  selection.selectOp(opOfRow(cursor));
  emit moved();
}

void CodeView::goToChange(int direction) {
  const std::vector<DiffRow> &rows = layout.rows();
  auto differs = [&](size_t row) {
    return row < rows.size() && rows[row].kind != Kind::Same && rows[row].kind != Kind::Folded;
  };
  // With no cursor, a change in the top row is the next one.
  size_t row = cursor != noRow
                   ? cursor
                   : layout.rowAt(verticalScrollBar()->value()) - (direction > 0 ? 1 : 0);
  for (size_t tried = 0; tried < rows.size(); ++tried) {
    row = (row + rows.size() + direction) % rows.size();
    if (differs(row) && !differs(row - 1))
      return moveCursor(row, false);
  }
}

QString CodeView::emptyText() const {
  if (!layout.facts())
    return {};
  const Step &step = *layout.facts()->step;
  if (step.kind == StepKind::Import)
    return tr("The import has no step before it.\nRun a pass to see what it changes.");
  if (step.succeeded())
    return tr("This step changed nothing.");
  return tr("This pass did not finish, so the module is as it was.\nProblems, below, says why.");
}

void CodeView::paintEvent(QPaintEvent * /*event*/) {
  QPainter canvas(viewport());
  canvas.fillRect(viewport()->rect(), theme().base);
  if (layout.rows().empty()) {
    canvas.setPen(theme().muted);
    canvas.drawText(viewport()->rect(), Qt::AlignCenter, emptyText());
    return;
  }
  for (size_t row = layout.rowAt(verticalScrollBar()->value());
       row < layout.rows().size() && rowBox(row).top() < viewport()->height(); ++row)
    painter.paint(canvas, layout, row, rowBox(row), isSelected(row), lit);
}

bool CodeView::isSelected(size_t row) const {
  const DiffRow &entry = layout.rows()[row];
  return (row >= std::min(anchor, cursor) && row <= std::max(anchor, cursor)) ||
         (entry.kind != Kind::Folded && entry.kind != Kind::Removed &&
          std::ranges::binary_search(groupLines, entry.after));
}

void CodeView::resizeEvent(QResizeEvent * /*event*/) {
  const size_t first = layout.rowAt(verticalScrollBar()->value());
  layout.setColumns(painter.columnsIn(viewport()->width()));
  updateScrollRange();
  verticalScrollBar()->setValue(static_cast<int>(layout.top(first)));
}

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
  } else if (event->key() == Qt::Key_Return) {
    expand(row);
    moveCursor(row, false);
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

bool CodeView::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QAbstractScrollArea::viewportEvent(event);
  const auto *help = static_cast<QHelpEvent *>(event); // NOLINT(*-static-cast-downcast)
  QToolTip::showText(help->globalPos(), plainTip(tipAt(help->pos())), this);
  return true;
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
