// Finds which op of one snapshot is which op of another.
//
// Ops are paired on ever weaker evidence: the same computation from the inputs on, then the same
// print, then the same name in the same place. A pair vouches for its operands' definitions and for
// its parents, which tells look-alikes apart. Each round is a sort, so the whole is near linear.
#include "core/analysis/diff/Matching.h"

#include <algorithm>

namespace stepwell {
namespace {

using Key = std::vector<uint64_t> Fingerprints::*;

struct Range {
  uint32_t begin;
  uint32_t end;
};

/// Which groups of ops with one key may be paired, first with first.
enum class Groups { Single, EqualSize, Any };

class Matcher {
public:
  Matcher(const Fingerprints &before, const Fingerprints &after)
      : before(before), after(after), forward(before.name.size(), noIndex),
        backward(after.name.size(), noIndex) {}

  std::vector<uint32_t> run() && {
    const Range allBefore{0, static_cast<uint32_t>(forward.size())};
    const Range allAfter{0, static_cast<uint32_t>(backward.size())};
    pairEqualGaps();
    pairByKey(&Fingerprints::deep, Groups::EqualSize, allBefore, allAfter);
    pairEqualGaps();
    spread(&Fingerprints::local);
    pairByKey(&Fingerprints::placed, Groups::Single, allBefore, allAfter);
    spread(&Fingerprints::local);
    pairInGaps(&Fingerprints::deep, Groups::Any);
    pairInGaps(&Fingerprints::placed, Groups::EqualSize);
    spread(&Fingerprints::local);
    pairByKey(&Fingerprints::origin, Groups::Single, allBefore, allAfter);
    pairInGaps(&Fingerprints::local, Groups::Any);
    spread(&Fingerprints::name);
    pairInGaps(&Fingerprints::origin, Groups::Any);
    pairInGaps(&Fingerprints::name, Groups::EqualSize);
    return std::move(backward);
  }

private:
  using Keyed = std::vector<std::pair<uint64_t, uint32_t>>;

  void pair(uint32_t from, uint32_t to) {
    forward[from] = to;
    backward[to] = from;
  }

  static void collect(Keyed &keyed, const std::vector<uint64_t> &keys,
                      const std::vector<uint32_t> &partners, Range range) {
    keyed.clear();
    for (uint32_t op = range.begin; op < range.end; ++op)
      if (partners[op] == noIndex)
        keyed.emplace_back(keys[op], op);
    std::ranges::sort(keyed);
  }

  static size_t groupSize(const Keyed &keyed, size_t at, uint64_t key) {
    size_t size = 0;
    while (at + size < keyed.size() && keyed[at + size].first == key)
      ++size;
    return size;
  }

  void pairByKey(Key key, Groups groups, Range from, Range to) {
    collect(left, before.*key, forward, from);
    collect(right, after.*key, backward, to);
    for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
      const uint64_t lowest = std::min(left[i].first, right[j].first);
      const size_t m = groupSize(left, i, lowest);
      const size_t n = groupSize(right, j, lowest);
      if (groups == Groups::Any || (m == n && (groups == Groups::EqualSize || m == 1)))
        for (size_t k = 0; k < std::min(m, n); ++k)
          pair(left[i + k].second, right[j + k].second);
      i += m;
      j += n;
    }
  }

  /// Visits the stretches between the pairs that kept their order.
  template <typename Visit> void forEachGap(Visit visit) {
    std::vector<std::pair<uint32_t, uint32_t>> fences;
    for (const uint32_t to : longestIncreasing(backward))
      fences.emplace_back(backward[to], to);
    fences.emplace_back(forward.size(), backward.size());
    uint32_t fromBegin = 0;
    uint32_t toBegin = 0;
    for (auto [from, to] : fences) {
      if (fromBegin < from && toBegin < to)
        visit(Range{fromBegin, from}, Range{toBegin, to});
      fromBegin = from + 1;
      toBegin = to + 1;
    }
  }

  void pairInGaps(Key key, Groups groups) {
    forEachGap([&](Range from, Range to) { pairByKey(key, groups, from, to); });
  }

  /// Where both sides print alike, op for op, only the wiring differs, and it would mislead.
  void pairEqualGaps() {
    forEachGap([&](Range from, Range to) {
      if (!std::equal(before.placed.begin() + from.begin, before.placed.begin() + from.end,
                      after.placed.begin() + to.begin, after.placed.begin() + to.end))
        return;
      for (uint32_t i = 0; from.begin + i < from.end; ++i)
        if (forward[from.begin + i] == noIndex && backward[to.begin + i] == noIndex)
          pair(from.begin + i, to.begin + i);
    });
  }

  /// Definitions and parents come first in print order, so one backward sweep follows whole chains.
  void spread(Key key) {
    const proto::Snapshot &old = before.listing.snapshot();
    const proto::Snapshot &now = after.listing.snapshot();
    auto offer = [&](uint32_t from, uint32_t to) {
      if (from != noIndex && to != noIndex && forward[from] == noIndex && backward[to] == noIndex &&
          (before.*key)[from] == (after.*key)[to])
        pair(from, to);
    };
    for (auto to = static_cast<uint32_t>(backward.size()); to-- > 0;) {
      if (backward[to] == noIndex)
        continue;
      const proto::Op &a = opAt(old, backward[to]);
      const proto::Op &b = opAt(now, to);
      for (int i = 0; i < std::min(a.operands_size(), b.operands_size()); ++i)
        offer(valueAt(old, a.operands(i)).owner(), valueAt(now, b.operands(i)).owner());
      offer(parentOf(a), parentOf(b));
    }
  }

  const Fingerprints &before;
  const Fingerprints &after;
  std::vector<uint32_t> forward;
  std::vector<uint32_t> backward;
  Keyed left;
  Keyed right;
};

} // namespace

std::vector<uint32_t> matchOps(const Fingerprints &before, const Fingerprints &after) {
  return Matcher(before, after).run();
}

std::vector<uint32_t> longestIncreasing(const std::vector<uint32_t> &values) {
  std::vector<uint32_t> tails; // By length, the position at which the best run of that length ends.
  std::vector<uint32_t> previous(values.size(), noIndex);
  for (uint32_t at = 0; at < values.size(); ++at) {
    if (values[at] == noIndex)
      continue;
    auto slot = tails.end();
    if (!tails.empty() && values[tails.back()] >= values[at])
      slot = std::ranges::lower_bound(tails, values[at], {}, [&](uint32_t i) { return values[i]; });
    if (slot != tails.begin())
      previous[at] = *(slot - 1);
    if (slot == tails.end())
      tails.push_back(at);
    else
      *slot = at;
  }
  for (size_t length = tails.size(); length > 1; --length)
    tails[length - 2] = previous[tails[length - 1]];
  return tails;
}

} // namespace stepwell
