// Where the rows of a listing or a diff fall on screen, once long lines are wrapped.
#pragma once

#include "core/analysis/diff/DiffRows.h"
#include "core/ir/ShortLine.h"
#include "core/session/StepFacts.h"

#include <QVarLengthArray>

#include <set>
#include <vector>

namespace stepwell {

/// Counts in characters and screen lines, so it needs no font. Holds four bytes a row.
class CodeLayout {
public:
  /// The part of a row's text that one screen line shows.
  struct Piece {
    uint32_t start = 0;
    uint32_t end = 0;
    uint32_t indent = 0;
  };

  /// A line that a row shows. Side by side, a row has up to two.
  struct Cell {
    /// Same, Removed or Added.
    DiffRow row;
    /// Whether it is a line of the text before.
    bool old = false;

    uint32_t line() const { return old ? row.before : row.after; }
  };
  struct Wrapped {
    ShortLine line;
    /// Of line.text(). A very long one stops short of its end until it is expanded.
    std::vector<Piece> pieces;
    /// The screen lines below those, with what a pass said of the line's op.
    std::vector<std::string> message;

    bool clipped() const { return pieces.back().end < line.text().size(); }
  };

  CodeLayout() = default;
  CodeLayout(StepFactsPtr facts, std::vector<DiffRow> rows, uint32_t columns, bool twoSides);

  /// Null if there are no rows.
  const StepFactsPtr &facts() const { return shown; }
  const std::vector<DiffRow> &rows() const { return allRows; }
  /// Empty for a fold.
  std::string_view text(size_t row) const;
  /// From left to right; none for a fold.
  QVarLengthArray<Cell, 2> cells(size_t row) const;
  /// The last of the cells. The row must not be a fold.
  Cell mainCell(size_t row) const { return cells(row).back(); }
  const Listing &listingOf(const Cell &cell) const;
  Wrapped wrapped(const Cell &cell) const;

  /// The stuck and blamed ops on the lines that the row shows or folds.
  MarkCount marksOf(size_t row) const;

  uint32_t height() const { return tops.back(); }
  uint32_t top(size_t row) const { return tops[row]; }
  /// rows().size() for a screen line past the end.
  size_t rowAt(uint32_t screenLine) const;
  /// The row that shows or folds a line of the step's own text or, if `old`, of the text before.
  size_t rowOfLine(uint32_t line, bool old = false) const;

  void setColumns(uint32_t count);
  /// Opens a fold, or shows a very long row in full.
  void expand(size_t row);
  /// Whether the row is the first line of an op that has lines within it.
  bool opensRegion(size_t row) const;
  /// Folds the lines within ops, which are in order and apart. For a listing only.
  void fold(const std::vector<uint32_t> &ops);

private:
  ShortLine shorten(const Cell &cell) const;
  template <typename Visit> void wrap(const Cell &cell, std::string_view line, Visit visit) const;
  std::vector<std::string> messageOf(const Cell &cell) const;
  uint32_t heightOf(size_t row) const;
  void replaceHeights(size_t row, size_t oldRows, size_t newRows);
  void measure();

  StepFactsPtr shown;
  std::vector<DiffRow> allRows;
  uint32_t columns = 80;
  bool twoSides = false;
  /// As `old` and line.
  std::set<std::pair<bool, uint32_t>> expanded;
  std::vector<uint32_t> tops{0};
};

} // namespace stepwell
