// A read-only view of IR or of a diff: which rows it shows, and where its cursor is.
#include "views/code/CodeView.h"

#include "views/code/MarkedScrollBar.h"
#include "views/common/CodeZoom.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"

#include <QPainter>
#include <QScrollBar>

namespace stepwell {
namespace {

using Kind = DiffRow::Kind;
using Style = CodePainter::Style;

constexpr uint32_t contextLines = 3;
constexpr int topMargin = 4;

std::vector<DiffRow> rowsOf(const StepFacts &facts, Style style) {
  if (style == Style::Listing)
    return listingRows(facts);
  // A step that changed nothing has no rows, unless they hold marks.
  if (!facts.previous && facts.marked.ops.marked.empty())
    return {};
  if (!facts.previous)
    return {{Kind::Folded, 0, 0, facts.listing.size()}};
  const std::vector<DiffRow> rows = changeRows(facts, contextLines);
  return style == Style::SideBySide ? sideBySide(rows) : rows;
}

/// A SavedModel starts with its variables and with functions that only call others. The model's own
/// ops are in the largest function. This is the module itself if that function comes first anyway.
uint32_t busiestFunction(const proto::Snapshot &snapshot) {
  const std::vector<uint32_t> functions = functionsOf(snapshot);
  const auto largest = std::ranges::max_element(
      functions, {}, [&](uint32_t op) { return opAt(snapshot, op).end() - op; });
  const bool wrapped = largest != functions.end() && *largest > 1 &&
                       snapshot.text().find("tf_executor.graph") != std::string::npos;
  return wrapped ? *largest : 0;
}

} // namespace

CodeView::CodeView(Selection &selection, Mode mode, QWidget *parent)
    : QAbstractScrollArea(parent), selection(selection), mode(mode),
      painter(mode == Mode::Diff ? Style::Inline : Style::Listing) {
  setObjectName(mode == Mode::Diff ? "diff" : "ir");
  setAccessibleName(mode == Mode::Diff ? tr("Diff") : tr("IR"));
  setFrameShape(NoFrame);
  setTipSource(viewport(), [this](const QPoint &point) { return tipAt(point); });
  setVerticalScrollBar(scrollBar = new MarkedScrollBar(layout));
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto *refresher = new Refresher(this, [this] { refresh(); });
  connect(&selection, &Selection::stepChanged, refresher, &Refresher::request);
  connect(&selection, &Selection::opChanged, refresher, &Refresher::request);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, &CodeView::moved);
  connect(&selection, &Selection::placeMarked, this,
          [this] { markedScroll = isVisible() ? verticalScrollBar()->value() : -1; });
  connect(&selection, &Selection::placeRegained, this, [this] {
    if (markedScroll >= 0 && isVisible())
      verticalScrollBar()->setValue(markedScroll);
  });
  CodeZoom::instance().serve(viewport(), [this] { restyle(painter.shownAs()); });
}

void CodeView::refresh() {
  const bool newStep = layout.facts() != selection.facts();
  if (newStep)
    loadStep();
  groupLines.clear();
  for (const uint32_t op : selection.group())
    groupLines.push_back(opAt(layout.facts()->snapshot(), op).first_line());
  // On coming to a step, what it changed matters more than an op that it left alone, unless that
  // one is in the way.
  showSelectedOp(/*unfold=*/!newStep || (selection.op() != noIndex &&
                                         layout.facts()->marks[selection.op()] >= OpMark::Stuck));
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
  if (sameText)
    return;
  const bool opens = facts && mode == Mode::Listing && !facts->step->parent;
  openingLine =
      opens ? opAt(facts->snapshot(), busiestFunction(facts->snapshot())).first_line() : 0;
  verticalScrollBar()->setValue(
      openingLine > 0 ? static_cast<int>(layout.top(layout.rowOfLine(openingLine))) : 0);
}

void CodeView::layOut() {
  anchor = cursor = noRow;
  pointAt({});
  lit.selected.reset();
  layout = {};
  if (const StepFactsPtr &facts = selection.facts()) {
    painter.fitGutter(*facts);
    layout = {facts, rowsOf(*facts, painter.shownAs()), painter.columnsIn(viewport()->width()),
              painter.shownAs() == Style::SideBySide};
  }
  updateScrollRange();
}

void CodeView::setSideBySide(bool on) { restyle(on ? Style::SideBySide : Style::Inline); }

void CodeView::restyle(Style style) {
  painter = CodePainter(style);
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
  lit.selected.reset();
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
  scrollBar->rowsChanged();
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
  lit.selected.reset();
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
  openingLine = 0;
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
  if (lit.selected && !lit.selected->empty())
    return false;
  return (row >= std::min(anchor, cursor) && row <= std::max(anchor, cursor)) ||
         (entry.kind != Kind::Folded && entry.kind != Kind::Removed &&
          std::ranges::binary_search(groupLines, entry.after));
}

void CodeView::resizeEvent(QResizeEvent * /*event*/) {
  const size_t first =
      openingLine > 0 ? layout.rowOfLine(openingLine) : layout.rowAt(verticalScrollBar()->value());
  layout.setColumns(painter.columnsIn(viewport()->width()));
  updateScrollRange();
  verticalScrollBar()->setValue(static_cast<int>(layout.top(first)));
}

} // namespace stepwell
