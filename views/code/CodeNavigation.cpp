// How a CodeView finds words, follows names and folds regions.
#include "core/ir/Search.h"
#include "views/code/CodeView.h"

#include <QScrollBar>

namespace stepwell {

using Kind = DiffRow::Kind;

std::vector<CodeView::Match> CodeView::find(const std::string &words) {
  lit.words = words;
  viewport()->update();
  std::vector<Match> matches;
  auto offer = [&](const CodeLayout::Cell &cell) {
    if (findWords(layout.listingOf(cell).line(cell.line()), words) != std::string_view::npos)
      matches.push_back({cell.line(), cell.old});
  };
  for (size_t row = 0; !words.empty() && row < layout.rows().size(); ++row) {
    const DiffRow &entry = layout.rows()[row];
    if (entry.kind == Kind::Same || entry.kind == Kind::Folded)
      for (uint32_t i = 0; i < entry.count; ++i)
        offer({{.after = entry.after + i}});
    else
      std::ranges::for_each(layout.cells(row), offer);
  }
  return matches;
}

size_t CodeView::nextMatch(const std::vector<Match> &matches) const {
  const size_t row = cursor != noRow ? cursor : layout.rowAt(verticalScrollBar()->value());
  const auto next = std::ranges::partition_point(
      matches, [&](const Match &match) { return layout.rowOfLine(match.line, match.old) < row; });
  return next == matches.end() ? 0 : next - matches.begin();
}

void CodeView::goTo(const Match &match) {
  size_t row = layout.rowOfLine(match.line, match.old);
  if (row == layout.rows().size())
    return;
  if (layout.rows()[row].kind == Kind::Folded) {
    expand(row);
    row = layout.rowOfLine(match.line, match.old);
  }
  for (const CodeLayout::Cell &cell : layout.cells(row)) {
    const CodeLayout::Wrapped shown = layout.wrapped(cell);
    if (findWords(shown.line.whole(), lit.words) != std::string_view::npos &&
        findWords(shown.line.text().substr(0, shown.pieces.back().end), lit.words) ==
            std::string_view::npos)
      expand(row);
  }
  const Highlights kept = lit;
  moveCursor(row, false);
  // Going from use to use keeps the name lit.
  if (const auto uses =
          std::ranges::equal_range(kept.references.uses, match.line, {}, &Place::line);
      !match.old && !uses.empty() && lit.words.empty())
    pointAt(uses.front());
}

uint32_t CodeView::currentLine() const {
  size_t row = layout.rowAt(verticalScrollBar()->value());
  if (cursor != noRow && rowBox(cursor).intersects(viewport()->rect()))
    row = cursor;
  while (row < layout.rows().size() && layout.rows()[row].after == noIndex)
    ++row;
  return row < layout.rows().size() ? layout.rows()[row].after : noIndex;
}

QRectF CodeView::placeBox(const Place &place) const {
  const size_t row = layout.rowOfLine(place.line);
  if (row == layout.rows().size() || layout.rows()[row].kind == Kind::Folded)
    return {};
  return painter.placeBox(layout, row, rowBox(row), place);
}

std::optional<Place> CodeView::nameAt(const CodePainter::Hit &hit) const {
  if (hit.cell && !hit.cell->old)
    for (const Place &name : namesOn(layout.facts()->listing, hit.cell->line()))
      if (hit.character >= name.start && hit.character < name.start + name.length)
        return name;
  return std::nullopt;
}

void CodeView::pointAt(const std::optional<Place> &name) {
  lit.name = name;
  lit.references = name ? referencesOf(layout.facts()->listing, *name) : References();
  viewport()->update();
  if (!name)
    return;
  const size_t row = layout.rowOfLine(name->line);
  const CodeLayout::Wrapped shown = layout.wrapped(layout.mainCell(row));
  if (const uint32_t at = shown.line.toText(name->start, name->start + 1).first;
      shown.line.toWhole(at) == noIndex || at >= shown.pieces.back().end)
    expand(row);
  // A signature in full can be taller than the view.
  if (const QRectF box = placeBox(*name); box.top() < 0 || box.bottom() > viewport()->height())
    verticalScrollBar()->setValue(
        verticalScrollBar()->value() +
        ((static_cast<int>(box.top()) - (viewport()->height() / 3)) / painter.lineHeight()));
}

void CodeView::pointAlong(int direction) {
  if (cursor == noRow || layout.rows()[cursor].kind == Kind::Folded || layout.mainCell(cursor).old)
    return;
  const std::vector<Place> names = namesOn(layout.facts()->listing, layout.rows()[cursor].after);
  if (names.empty())
    return;
  const size_t at = std::ranges::find(names, lit.name.value_or(Place())) - names.begin();
  if (at == names.size())
    pointAt(direction > 0 ? names.front() : names.back());
  else
    pointAt(names[(at + names.size() + direction) % names.size()]);
}

void CodeView::goToDefinition() {
  // With no name picked, the first on the line that is defined elsewhere is meant.
  if (!lit.name && cursor != noRow && opOfRow(cursor) != noIndex)
    for (const Place &name : namesOn(layout.facts()->listing, layout.rows()[cursor].after))
      if (const auto found = referencesOf(layout.facts()->listing, name).definition;
          found && found->line != name.line) {
        pointAt(name);
        break;
      }
  const std::optional<Place> definition = lit.references.definition;
  if (!definition || !lit.name || definition == lit.name)
    return;
  trail.push_back(*lit.name);
  // A symbol's definition may be a string, which is no name to look up again.
  const References references = lit.references;
  goTo({definition->line});
  pointAt(definition);
  lit.references = references;
}

void CodeView::goBack() {
  if (trail.empty())
    return;
  const Place place = trail.back();
  trail.pop_back();
  goTo({place.line});
  pointAt(place);
}

void CodeView::toggleFoldAt(size_t row) {
  if (layout.rows()[row + 1].kind == Kind::Folded)
    layout.expand(row + 1);
  else
    layout.fold({layout.facts()->listing.owner(layout.rows()[row].after)});
  anchor = cursor = noRow;
  updateScrollRange();
  moveCursor(row, false);
}

void CodeView::toggleFold() {
  const uint32_t line = currentLine();
  if (line == noIndex)
    return;
  const size_t row = layout.rowOfLine(line);
  if (layout.rows()[row].kind == Kind::Folded)
    return toggleFoldAt(row - 1);
  const proto::Snapshot &snapshot = layout.facts()->snapshot();
  for (uint32_t op = layout.facts()->listing.owner(line); op != noIndex;
       op = parentOf(opAt(snapshot, op)))
    if (const size_t first = layout.rowOfLine(opAt(snapshot, op).first_line());
        layout.opensRegion(first))
      return toggleFoldAt(first);
}

void CodeView::toggleAllFolds() {
  const uint32_t line = currentLine();
  if (line == noIndex)
    return;
  const bool anyFolded = layout.rows().size() < layout.facts()->listing.size();
  layOut();
  if (!anyFolded)
    layout.fold(functionsOf(layout.facts()->snapshot()));
  updateScrollRange();
  scrollTo(layout.rowOfLine(line));
  showSelectedOp(/*unfold=*/false);
}

} // namespace stepwell
