// The ops that are in the way, and how many of them a stretch of a module holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace stepwell {

/// In rising order of gravity.
enum class OpMark : uint8_t {
  None,
  Pending, ///< It is not legal yet, and nothing says that it will stay. No view warns of it.
  Lacking, ///< It lacks the metadata that is being audited, which is in nobody's way.
  Stuck,   ///< It is left at the end or blocks the pass that failed, or becomes an op that does.
  Blamed,  ///< An error of the step's pass points at it, or the chosen runtime refuses it.
};

struct MarkCount {
  /// An op that is both stuck and blamed counts once here.
  uint32_t marked = 0;
  uint32_t stuck = 0;
  uint32_t blamed = 0;

  OpMark gravest() const {
    if (blamed > 0)
      return OpMark::Blamed;
    return stuck > 0 ? OpMark::Stuck : OpMark::None;
  }
  MarkCount &operator+=(const MarkCount &other) {
    marked += other.marked;
    stuck += other.stuck;
    blamed += other.blamed;
    return *this;
  }
};

/// The places of the stuck and the blamed ops, as indices of ops or as lines. Each list is sorted.
struct MarkPlaces {
  std::vector<uint32_t> marked, stuck, blamed;

  /// From `begin` up to, and without, `end`.
  MarkCount within(uint32_t begin, uint32_t end) const {
    auto count = [&](const std::vector<uint32_t> &places) {
      return static_cast<uint32_t>(std::ranges::lower_bound(places, end) -
                                   std::ranges::lower_bound(places, begin));
    };
    return {count(marked), count(stuck), count(blamed)};
  }
};

struct Marks {
  MarkPlaces ops;
  /// The first line of what was said of each blamed op.
  std::map<uint32_t, std::string> messages;
};

} // namespace stepwell
