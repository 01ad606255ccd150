// A diff as rows to show, and the tokens that differ within a changed line.
#include "core/analysis/diff/DiffRows.h"

#include "core/analysis/diff/Matching.h"

#include <algorithm>
#include <set>
#include <span>
#include <unordered_map>

namespace stepwell {
namespace {

using Kind = DiffRow::Kind;
using Pairs = std::vector<std::pair<size_t, size_t>>;

/// Past this many cells, the middle of a line counts as changed as a whole.
constexpr size_t tableLimit = 1'000'000;

void addUnchanged(std::vector<DiffRow> &rows, const Diff::Run &run, uint32_t head, uint32_t tail) {
  const uint32_t hidden = run.count > head + tail + 1 ? run.count - head - tail : 0;
  for (uint32_t i = 0; i < run.count;) {
    const bool fold = hidden > 0 && i == head;
    rows.push_back(
        {fold ? Kind::Folded : Kind::Same, run.before + i, run.after + i, fold ? hidden : 1});
    i += rows.back().count;
  }
}

std::vector<std::string_view> wordsOf(std::string_view line, const std::vector<Token> &tokens) {
  std::vector<std::string_view> words;
  words.reserve(tokens.size());
  for (const Token &token : tokens) {
    const bool numbered = token.kind == TokenKind::Value || token.kind == TokenKind::Block;
    words.push_back(token.in(line).substr(0, numbered ? 1 : std::string_view::npos));
  }
  return words;
}

/// A longest common subsequence, in no particular order.
Pairs align(const std::vector<std::string_view> &a, const std::vector<std::string_view> &b) {
  Pairs pairs;
  size_t start = 0;
  size_t m = a.size();
  size_t n = b.size();
  for (; start < m && start < n && a[start] == b[start]; ++start)
    pairs.emplace_back(start, start);
  while (start < m && start < n && a[m - 1] == b[n - 1])
    pairs.emplace_back(--m, --n);
  if ((m - start) * (n - start) > tableLimit)
    return pairs;

  const size_t width = n - start + 1;
  std::vector<uint32_t> table((m - start + 1) * width);
  auto cell = [&](size_t i, size_t j) -> uint32_t & {
    return table[((i - start) * width) + j - start];
  };
  for (size_t i = m; i-- > start;)
    for (size_t j = n; j-- > start;)
      cell(i, j) = a[i] == b[j] ? cell(i + 1, j + 1) + 1 : std::max(cell(i + 1, j), cell(i, j + 1));
  for (size_t i = start, j = start; i < m && j < n;) {
    if (a[i] == b[j])
      pairs.emplace_back(i++, j++);
    else if (cell(i + 1, j) >= cell(i, j + 1))
      ++i;
    else
      ++j;
  }
  return pairs;
}

/// The names, before and after, of the operands that were rewired on a line. A block argument's
/// name is not known, and is empty.
std::set<std::pair<std::string, std::string>> rewiredNames(const Diff &diff, const Listing &before,
                                                           const Listing &after, uint32_t line) {
  std::set<std::pair<std::string, std::string>> names;
  if (after.owner(line) == noIndex)
    return names;
  for (auto it =
           std::ranges::lower_bound(diff.rewirings, after.owner(line), {}, &Diff::Rewiring::op);
       it != diff.rewirings.end() && opAt(after.snapshot(), it->op).first_line() == line; ++it) {
    const auto operand = static_cast<int>(it->operand);
    names.emplace(
        before.valueName(opAt(before.snapshot(), opBefore(diff, it->op)).operands(operand)),
        after.valueName(opAt(after.snapshot(), it->op).operands(operand)));
  }
  return names;
}

std::vector<Token> unkept(const std::vector<Token> &tokens, const std::vector<bool> &kept) {
  std::vector<Token> result;
  for (size_t i = 0; i < tokens.size(); ++i)
    if (!kept[i])
      result.push_back(tokens[i]);
  return result;
}

/// Empty for a constant, which passes move far from the rest of its layer.
std::string_view layerOf(const Listing &listing, uint32_t line) {
  const uint32_t op = listing.subject(line);
  if (op == noIndex || opAt(listing.snapshot(), op).constant())
    return {};
  return stringAt(listing.snapshot(), opAt(listing.snapshot(), op).layer());
}

/// Cuts both sides at the first line of each layer that they have in the same order.
void interleave(std::vector<DiffRow> &rows, std::span<const DiffRow> removed, const Listing &before,
                std::span<const DiffRow> added, const Listing &after) {
  std::unordered_map<std::string_view, uint32_t> firsts;
  for (uint32_t i = 0; !added.empty() && i < removed.size(); ++i)
    if (const std::string_view layer = layerOf(before, removed[i].before); !layer.empty())
      firsts.emplace(layer, i);
  std::vector<uint32_t> partners(added.size(), noIndex);
  for (uint32_t i = 0; !firsts.empty() && i < added.size(); ++i)
    if (const auto first = firsts.extract(layerOf(after, added[i].after)))
      partners[i] = first.mapped();

  size_t old = 0;
  size_t now = 0;
  auto copyUpTo = [&](size_t oldEnd, size_t nowEnd) {
    for (; old < oldEnd; ++old)
      rows.push_back(removed[old]);
    for (; now < nowEnd; ++now)
      rows.push_back(added[now]);
  };
  for (const uint32_t cut : longestIncreasing(partners))
    copyUpTo(partners[cut], cut);
  copyUpTo(removed.size(), added.size());
}

} // namespace

std::vector<DiffRow> diffRows(const Diff &diff, uint32_t linesBefore, uint32_t linesAfter,
                              uint32_t context) {
  std::vector<DiffRow> rows;
  uint32_t before = 0;
  uint32_t after = 0;
  auto addUnpaired = [&](uint32_t beforeEnd, uint32_t afterEnd) {
    for (; before < beforeEnd; ++before)
      rows.push_back({.kind = Kind::Removed, .before = before});
    for (; after < afterEnd; ++after)
      rows.push_back({.kind = Kind::Added, .after = after});
  };
  for (const Diff::Run &run : diff.lines) {
    addUnpaired(run.before, run.after);
    before += run.count;
    after += run.count;
    if (!run.changed) {
      const bool last = before == linesBefore && after == linesAfter;
      addUnchanged(rows, run, rows.empty() ? 0 : context, last ? 0 : context);
      continue;
    }
    for (uint32_t i = 0; i < run.count; ++i)
      for (const Kind kind : {Kind::Removed, Kind::Added})
        rows.push_back({kind, run.before + i, run.after + i});
  }
  addUnpaired(linesBefore, linesAfter);
  return rows;
}

std::vector<DiffRow> interleaveByLayer(const std::vector<DiffRow> &rows, const Listing &before,
                                       const Listing &after) {
  std::vector<DiffRow> result;
  result.reserve(rows.size());
  for (auto start = rows.begin(); start != rows.end();) {
    const auto middle =
        std::find_if(start, rows.end(), [](const DiffRow &row) { return row.after != noIndex; });
    const auto end =
        std::find_if(middle, rows.end(), [](const DiffRow &row) { return row.before != noIndex; });
    if (start == end) {
      result.push_back(*start++);
      continue;
    }
    interleave(result, {start, middle}, before, {middle, end}, after);
    start = end;
  }
  return result;
}

std::vector<DiffRow> sideBySide(const std::vector<DiffRow> &rows) {
  std::vector<DiffRow> joined;
  size_t waiting = 0; // The first of the last run of removed rows that has nothing beside it.
  bool removing = false;
  for (const DiffRow &row : rows) {
    const bool removed = row.after == noIndex;
    if (row.before != noIndex && !(removed && removing))
      waiting = joined.size() + (removed ? 0 : 1);
    removing = removed;
    if (row.kind == Kind::Added && row.before != noIndex) {
      joined.back().kind = Kind::Changed;
      waiting = joined.size();
    } else if (row.kind == Kind::Added && waiting < joined.size() &&
               joined[waiting].kind == Kind::Removed) {
      joined[waiting].kind = Kind::Replaced;
      joined[waiting++].after = row.after;
    } else {
      joined.push_back(row);
    }
  }
  return joined;
}

ChangedTokens changedTokens(const Diff &diff, const Listing &before, uint32_t lineBefore,
                            const Listing &after, uint32_t lineAfter) {
  const std::string_view oldText = before.line(lineBefore);
  const std::string_view newText = after.line(lineAfter);
  const std::vector<Token> oldTokens = tokenize(oldText);
  const std::vector<Token> newTokens = tokenize(newText);
  const auto rewired = rewiredNames(diff, before, after, lineAfter);
  auto isRewired = [&](std::string_view from, std::string_view to) {
    auto known = [](std::string_view name) {
      return std::string(name.starts_with("%arg") ? "" : name);
    };
    return rewired.contains({known(from), known(to)}) && !(from == to && known(from).empty());
  };

  std::vector<bool> oldKept(oldTokens.size());
  std::vector<bool> newKept(newTokens.size());
  for (auto [i, j] : align(wordsOf(oldText, oldTokens), wordsOf(newText, newTokens)))
    oldKept[i] = newKept[j] = oldTokens[i].kind != TokenKind::Value ||
                              !isRewired(oldTokens[i].in(oldText), newTokens[j].in(newText));
  return {unkept(oldTokens, oldKept), unkept(newTokens, newKept)};
}

} // namespace stepwell
