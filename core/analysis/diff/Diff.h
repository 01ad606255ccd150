// What changed between two snapshots, blind to how values and blocks are numbered.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <cstdint>
#include <vector>

namespace stepwell {

/// Holds indices only, mostly as runs, so it is small enough to keep with every step.
struct Diff {
  /// `count` items from `before` on correspond to as many from `after` on.
  struct Run {
    uint32_t before = 0;
    uint32_t after = 0;
    uint32_t count = 0;
    bool changed = false;
  };
  /// An op that now takes another value as one of its operands.
  struct Rewiring {
    uint32_t op = 0; ///< In the snapshot after.
    uint32_t operand = 0;
  };

  /// In order on both sides. A line that no run covers was removed or added.
  std::vector<Run> lines;
  /// In the order of the snapshot after. An op that no run covers was removed or added. An op that
  /// moved counts as changed.
  std::vector<Run> ops;
  /// Sorted by op.
  std::vector<Rewiring> rewirings;

  // Counts of ops.
  uint32_t added = 0;
  uint32_t removed = 0;
  uint32_t changed = 0;

  bool empty() const { return added == 0 && removed == 0 && changed == 0; }
};

/// The snapshots need not be neighbours in a pipeline. Near linear in their size.
Diff diffSnapshots(const proto::Snapshot &before, const proto::Snapshot &after);

enum class OpChange : uint8_t { Same, Changed, Added };

/// What happened to each of the `count` ops of the snapshot after.
std::vector<OpChange> opChanges(const Diff &diff, uint32_t count);
/// The op that an op of the snapshot after was, or noIndex if it is new.
uint32_t opBefore(const Diff &diff, uint32_t after);

} // namespace stepwell
