// What changed between two snapshots: ops are matched first, and the lines follow their ops.
#include "core/analysis/diff/Diff.h"

#include "core/analysis/diff/Matching.h"

#include <algorithm>
#include <unordered_map>

namespace stepwell {
namespace {

void append(std::vector<Diff::Run> &runs, uint32_t before, uint32_t after, bool changed) {
  if (!runs.empty()) {
    Diff::Run &last = runs.back();
    if (last.before + last.count == before && last.after + last.count == after &&
        last.changed == changed) {
      ++last.count;
      return;
    }
  }
  runs.push_back({before, after, 1, changed});
}

/// Decides whether two operands are one value under two names.
class ValueMatcher {
public:
  ValueMatcher(const proto::Snapshot &before, const proto::Snapshot &after,
               const std::vector<uint32_t> &origins)
      : before(before), after(after), origins(origins), survives(opCount(before)),
        forward(before.values_size(), noIndex), taken(after.values_size()) {
    for (const uint32_t op : origins)
      if (op != noIndex)
        survives[op] = true;
  }

  bool same(uint32_t from, uint32_t to) {
    const uint32_t oldOwner = valueAt(before, from).owner();
    const uint32_t newOwner = valueAt(after, to).owner();
    if (origins[newOwner] == oldOwner) {
      const proto::Op &a = opAt(before, oldOwner);
      const proto::Op &b = opAt(after, newOwner);
      if (a.result_count() == b.result_count() && a.argument_count() == b.argument_count())
        return from - a.first_value() == to - b.first_value();
    } else if (origins[newOwner] != noIndex || survives[oldOwner]) {
      return false;
    }
    // The definition was replaced, or its values were renumbered: the first use settles the pair.
    if (forward[from] == noIndex && !taken[to]) {
      forward[from] = to;
      taken[to] = true;
    }
    return forward[from] == to;
  }

private:
  const proto::Snapshot &before;
  const proto::Snapshot &after;
  const std::vector<uint32_t> &origins;
  std::vector<bool> survives;
  std::vector<uint32_t> forward;
  std::vector<bool> taken;
};

/// Records the rewirings, and returns for each op whether its operands or successors changed.
std::vector<bool> findRewired(const proto::Snapshot &before, const proto::Snapshot &after,
                              const std::vector<uint32_t> &origins, Diff &diff) {
  ValueMatcher values(before, after, origins);
  std::vector<bool> rewired(origins.size());
  for (uint32_t op = 0; op < origins.size(); ++op) {
    if (origins[op] == noIndex)
      continue;
    const proto::Op &a = opAt(before, origins[op]);
    const proto::Op &b = opAt(after, op);
    rewired[op] = a.operands_size() != b.operands_size();
    for (int i = 0; a.operands_size() == b.operands_size() && i < b.operands_size(); ++i) {
      if (!values.same(a.operands(i), b.operands(i))) {
        diff.rewirings.push_back({op, static_cast<uint32_t>(i)});
        rewired[op] = true;
      }
    }
    // Successors are compared by distance, which a block inserted elsewhere leaves alone.
    if (!std::ranges::equal(a.successors(), b.successors(), [&](uint32_t from, uint32_t to) {
          return from - a.block() == to - b.block();
        }))
      rewired[op] = true;
  }
  return rewired;
}

/// The lines that each op prints itself, as a list through `next`. The lines outside the module
/// are listed after the last op's.
struct OwnLines {
  explicit OwnLines(const Listing &listing)
      : first(opCount(listing.snapshot()) + 1, noIndex), next(listing.size()) {
    for (uint32_t line = listing.size(); line-- > 0;) {
      uint32_t &head = listing.owner(line) == noIndex ? first.back() : first[listing.owner(line)];
      next[line] = head;
      head = line;
    }
  }
  void list(size_t op, std::vector<uint32_t> &lines) const {
    lines.clear();
    for (uint32_t line = first[op]; line != noIndex; line = next[line])
      lines.push_back(line);
  }
  std::vector<uint32_t> first;
  std::vector<uint32_t> next;
};

/// For each line after, the line before that corresponds to it, in any order.
std::vector<uint32_t> matchLines(const Fingerprints &before, const Fingerprints &after,
                                 const std::vector<uint32_t> &origins) {
  const OwnLines oldLines(before.listing);
  const OwnLines newLines(after.listing);
  std::vector<uint32_t> lines(after.lines.size(), noIndex);
  std::vector<uint32_t> from;
  std::vector<uint32_t> to;
  for (uint32_t op = 0; op < origins.size(); ++op) {
    if (origins[op] == noIndex)
      continue;
    oldLines.list(origins[op], from);
    newLines.list(op, to);
    const size_t shared = std::min(from.size(), to.size());
    for (size_t i = 0; i < shared; ++i) {
      const bool closing = i > 0 && i + 1 == shared;
      lines[closing ? to.back() : to[i]] = closing ? from.back() : from[i];
    }
  }

  oldLines.list(before.name.size(), from);
  newLines.list(after.name.size(), to);
  std::unordered_map<uint64_t, std::vector<uint32_t>> outside;
  for (size_t i = from.size(); i-- > 0;)
    outside[before.lines[from[i]]].push_back(from[i]);
  for (const uint32_t line : to) {
    if (std::vector<uint32_t> &equal = outside[after.lines[line]]; !equal.empty()) {
      lines[line] = equal.back();
      equal.pop_back();
    }
  }
  return lines;
}

bool sameAttributesAndTypes(const proto::Snapshot &before, const proto::Op &a,
                            const proto::Snapshot &after, const proto::Op &b) {
  if (a.result_count() != b.result_count())
    return false;
  for (uint32_t i = 0; i < a.result_count(); ++i)
    if (valueType(before, a.first_value() + i) != valueType(after, b.first_value() + i))
      return false;
  return std::ranges::equal(a.attributes(), b.attributes(), [&](uint32_t from, uint32_t to) {
    return stringAt(before, from) == stringAt(after, to);
  });
}

} // namespace

Diff diffSnapshots(const proto::Snapshot &before, const proto::Snapshot &after) {
  const Fingerprints old(before);
  const Fingerprints now(after);
  const std::vector<uint32_t> origins = matchOps(old, now);

  Diff diff;
  std::vector<bool> changed = findRewired(before, after, origins, diff);
  std::vector<bool> rewiredLine(now.lines.size());
  for (uint32_t op = 0; op < origins.size(); ++op) {
    const proto::Op &entry = opAt(after, op);
    if (changed[op] && entry.first_line() < rewiredLine.size())
      rewiredLine[entry.first_line()] = true;
    if (entry.implicit() && origins[op] != noIndex &&
        !sameAttributesAndTypes(before, opAt(before, origins[op]), after, entry))
      changed[op] = true;
  }

  const std::vector<uint32_t> lines = matchLines(old, now, origins);
  std::vector<bool> intact(lines.size());
  for (const uint32_t line : longestIncreasing(lines)) {
    intact[line] = !rewiredLine[line] && old.lines[lines[line]] == now.lines[line];
    append(diff.lines, lines[line], line, !intact[line]);
  }
  for (uint32_t line = 0; line < lines.size(); ++line)
    if (!intact[line] && now.listing.owner(line) != noIndex)
      changed[now.listing.subject(line)] = true;

  for (uint32_t op = 0; op < origins.size(); ++op) {
    if (origins[op] == noIndex) {
      ++diff.added;
      continue;
    }
    append(diff.ops, origins[op], op, changed[op]);
    diff.changed += changed[op] ? 1 : 0;
  }
  diff.removed = opCount(before) - (opCount(after) - diff.added);
  diff.lines.shrink_to_fit();
  diff.ops.shrink_to_fit();
  return diff;
}

std::vector<OpChange> opChanges(const Diff &diff, uint32_t count) {
  std::vector<OpChange> changes(count, OpChange::Added);
  for (const Diff::Run &run : diff.ops)
    std::fill_n(changes.begin() + run.after, run.count,
                run.changed ? OpChange::Changed : OpChange::Same);
  return changes;
}

uint32_t opBefore(const Diff &diff, uint32_t after) {
  auto run = std::ranges::upper_bound(diff.ops, after, {}, &Diff::Run::after);
  if (run == diff.ops.begin())
    return noIndex;
  --run;
  return after - run->after < run->count ? run->before + (after - run->after) : noIndex;
}

} // namespace stepwell
