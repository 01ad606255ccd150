// A diff as rows to show, and the tokens that differ within a changed line.
#pragma once

#include "core/analysis/diff/Diff.h"
#include "core/ir/Listing.h"
#include "core/ir/Tokens.h"

#include <vector>

namespace stepwell {

struct DiffRow {
  enum class Kind : uint8_t {
    Same,
    Removed,  ///< Shows the line before. If it was changed, `after` is what it became.
    Added,    ///< Shows the line after. If it was changed, `before` is what it was.
    Folded,   ///< Stands for `count` unchanged lines.
    Changed,  ///< Side by side: a line, and what it became.
    Replaced, ///< Side by side: a removed line, and an added one that is another op's.
  };
  Kind kind = Kind::Same;
  uint32_t before = noIndex;
  uint32_t after = noIndex;
  uint32_t count = 1;
};

/// Every line of both sides, in order. Unchanged lines further than `context` from a change fold.
std::vector<DiffRow> diffRows(const Diff &diff, uint32_t linesBefore, uint32_t linesAfter,
                              uint32_t context);

/// The same rows, with each stretch of removed and added lines split by the model's layers, so that
/// what a layer was comes just before what it became.
std::vector<DiffRow> interleaveByLayer(const std::vector<DiffRow> &rows, const Listing &before,
                                       const Listing &after);

/// The same lines, with each removed one beside the added one that follows, where there is one.
std::vector<DiffRow> sideBySide(const std::vector<DiffRow> &rows);

struct ChangedTokens {
  std::vector<Token> before;
  std::vector<Token> after;
};

/// What differs between two lines that the diff pairs. A value counts only where it was rewired.
ChangedTokens changedTokens(const Diff &diff, const Listing &before, uint32_t lineBefore,
                            const Listing &after, uint32_t lineAfter);

} // namespace stepwell
