// Where the rows of a listing or a diff fall on screen, once long lines are wrapped.
#include "views/code/CodeLayout.h"

#include "core/base/Printable.h"
#include "core/base/Text.h"

#include <algorithm>

namespace stepwell {
namespace {

using Kind = DiffRow::Kind;

constexpr uint32_t narrowest = 24;
constexpr uint32_t hangingIndent = 4;
/// A signature with hundreds of arguments must not bury the function's body.
constexpr uint32_t clippedPieces = 10;

} // namespace

CodeLayout::CodeLayout(StepFactsPtr facts, std::vector<DiffRow> rows, uint32_t columns,
                       bool twoSides)
    : shown(std::move(facts)), allRows(std::move(rows)), columns(std::max(columns, narrowest)),
      twoSides(twoSides) {
  measure();
}

QVarLengthArray<CodeLayout::Cell, 2> CodeLayout::cells(size_t row) const {
  const DiffRow &entry = allRows[row];
  switch (entry.kind) {
  case Kind::Folded:
    return {};
  case Kind::Changed:
    return {{{Kind::Removed, entry.before, entry.after}, true},
            {{Kind::Added, entry.before, entry.after}, false}};
  case Kind::Replaced:
    return {{{Kind::Removed, entry.before, noIndex}, true},
            {{Kind::Added, noIndex, entry.after}, false}};
  default:
    if (twoSides && entry.kind == Kind::Same)
      return {{entry, true}, {entry, false}};
    return {Cell{entry, entry.kind == Kind::Removed}};
  }
}

const Listing &CodeLayout::listingOf(const Cell &cell) const {
  return cell.old && shown->previous ? *shown->previous : shown->listing;
}

std::string_view CodeLayout::text(size_t row) const {
  if (allRows[row].kind == Kind::Folded)
    return {};
  const Cell cell = mainCell(row);
  return listingOf(cell).line(cell.line());
}

ShortLine CodeLayout::shorten(const Cell &cell) const {
  // What changed within a line may well be one of its attributes.
  const bool changed =
      cell.row.kind != Kind::Same && cell.row.before != noIndex && cell.row.after != noIndex;
  return {listingOf(cell).line(cell.line()),
          !changed && !expanded.contains({cell.old, cell.line()})};
}

template <typename Visit>
void CodeLayout::wrap(const Cell &cell, std::string_view line, Visit visit) const {
  const auto size = static_cast<uint32_t>(line.size());
  if (size <= columns)
    return visit(Piece{0, size, 0});
  const auto margin = static_cast<uint32_t>(std::min<size_t>(line.find_first_not_of(' '), size));
  const uint32_t hanging =
      std::min(margin + (twoSides ? hangingIndent / 2 : hangingIndent), columns / 3);
  const bool whole = expanded.contains({cell.old, cell.line()});
  for (uint32_t start = 0, count = 0; start < size && (whole || count < clippedPieces); ++count) {
    const uint32_t indent = count == 0 ? 0 : hanging;
    const uint32_t room = columns - indent;
    uint32_t end = std::min(size, start + room);
    if (const size_t space = line.substr(start, room).rfind(' ');
        end < size && space != std::string_view::npos && space > room / 2)
      end = start + static_cast<uint32_t>(space) + 1;
    visit(Piece{start, end, indent});
    start = end;
  }
}

CodeLayout::Wrapped CodeLayout::wrapped(const Cell &cell) const {
  Wrapped result{shorten(cell), {}, messageOf(cell)};
  wrap(cell, result.line.text(), [&](Piece piece) { result.pieces.push_back(piece); });
  return result;
}

std::vector<std::string> CodeLayout::messageOf(const Cell &cell) const {
  constexpr size_t mostLines = 4;
  const auto said = cell.old ? shown->marked.messages.end()
                             : shown->marked.messages.find(shown->markedOps[cell.line()]);
  std::vector<std::string> lines;
  if (said == shown->marked.messages.end())
    return lines;
  const std::string text = "error: " + printable(leading(said->second, (mostLines + 1) * columns));
  std::string_view rest = text;
  while (!rest.empty() && lines.size() < mostLines) {
    std::string_view piece = leading(rest, columns - 1);
    if (const size_t space = piece.rfind(' ');
        piece.size() < rest.size() && space != std::string_view::npos && space > columns / 2)
      piece = piece.substr(0, space + 1);
    lines.emplace_back(piece);
    rest.remove_prefix(piece.size());
  }
  if (!rest.empty())
    lines.back() += "…";
  return lines;
}

MarkCount CodeLayout::marksOf(size_t row) const {
  const DiffRow &entry = allRows[row];
  return entry.kind == Kind::Removed
             ? MarkCount()
             : shown->markedLines.within(entry.after, entry.after + entry.count);
}

uint32_t CodeLayout::heightOf(size_t row) const {
  uint32_t tallest = 1;
  for (const Cell &cell : cells(row)) {
    auto lines = static_cast<uint32_t>(messageOf(cell).size());
    // Shortening costs most of a resize, and a line that fits has no need of it.
    if (listingOf(cell).line(cell.line()).size() <= columns)
      ++lines;
    else
      wrap(cell, shorten(cell).text(), [&](Piece) { ++lines; });
    tallest = std::max(tallest, lines);
  }
  return tallest;
}

void CodeLayout::measure() {
  tops.assign(1, 0);
  replaceHeights(0, 0, allRows.size());
}

void CodeLayout::replaceHeights(size_t row, size_t oldRows, size_t newRows) {
  const std::vector<uint32_t> below(tops.begin() + static_cast<ptrdiff_t>(row + oldRows),
                                    tops.end());
  tops.resize(row + 1);
  tops.reserve(allRows.size() + 1);
  for (size_t i = 0; i < newRows; ++i)
    tops.push_back(tops.back() + heightOf(row + i));
  for (size_t i = 1; i < below.size(); ++i)
    tops.push_back(tops.back() + below[i] - below[i - 1]);
}

size_t CodeLayout::rowAt(uint32_t screenLine) const {
  return std::ranges::upper_bound(tops, screenLine) - tops.begin() - 1;
}

size_t CodeLayout::rowOfLine(uint32_t line, bool old) const {
  const auto row = std::ranges::find_if(allRows, [&](const DiffRow &entry) {
    const uint32_t first = old ? entry.before : entry.after;
    return entry.kind != (old ? Kind::Added : Kind::Removed) && line >= first &&
           line - first < entry.count;
  });
  return row - allRows.begin();
}

void CodeLayout::setColumns(uint32_t count) {
  count = std::max(count, narrowest);
  if (std::exchange(columns, count) != count)
    measure();
}

void CodeLayout::expand(size_t row) {
  const DiffRow entry = allRows[row];
  for (const Cell &cell : cells(row))
    expanded.emplace(cell.old, cell.line());
  if (entry.kind == Kind::Folded) {
    allRows.insert(allRows.begin() + static_cast<ptrdiff_t>(row), entry.count - 1, {});
    for (uint32_t i = 0; i < entry.count; ++i)
      allRows[row + i] = {Kind::Same, entry.before == noIndex ? noIndex : entry.before + i,
                          entry.after + i};
  }
  replaceHeights(row, 1, entry.count);
}

bool CodeLayout::opensRegion(size_t row) const {
  const uint32_t line = allRows[row].after;
  if (allRows[row].kind != Kind::Same || shown->listing.owner(line) == noIndex)
    return false;
  const proto::Op &op = opAt(shown->snapshot(), shown->listing.owner(line));
  return op.first_line() == line && op.last_line() > line + 1;
}

void CodeLayout::fold(const std::vector<uint32_t> &ops) {
  std::vector<DiffRow> rows;
  std::vector<uint32_t> newTops{0};
  auto next = ops.begin();
  for (size_t row = 0; row < allRows.size(); ++row) {
    const DiffRow &entry = allRows[row];
    while (next != ops.end() && opAt(shown->snapshot(), *next).last_line() <= entry.after)
      ++next;
    const bool within =
        next != ops.end() && entry.after > opAt(shown->snapshot(), *next).first_line();
    if (within && rows.back().kind == Kind::Folded) {
      rows.back().count += entry.count;
      continue;
    }
    rows.push_back({within ? Kind::Folded : entry.kind, noIndex, entry.after, entry.count});
    newTops.push_back(newTops.back() + (within ? 1 : tops[row + 1] - tops[row]));
  }
  allRows = std::move(rows);
  tops = std::move(newTops);
}

} // namespace stepwell
