// What all levels of one snapshot's graph ask about its ops.
#pragma once

#include "core/analysis/Marks.h"
#include "core/analysis/cost/Program.h"

#include <set>
#include <span>

namespace stepwell {

/// The op that stands for a member of a level: itself, or the one op that its island wraps.
uint32_t shownOp(const proto::Snapshot &snapshot, uint32_t op);
/// "@main" for an op that defines a symbol, and else the op's name.
std::string titleOf(const proto::Snapshot &snapshot, uint32_t op);
/// Whether the value is one of tf_executor's control tokens.
bool isControl(const proto::Snapshot &snapshot, uint32_t value);

/// The snapshot must outlive it. For one thread at a time.
class GraphSource {
public:
  explicit GraphSource(const proto::Snapshot &snapshot, Marks marks = {});

  /// The marks on the ops, within them, and in the functions that they call at any depth. A
  /// function does not count its callees, which stand beside it.
  MarkCount marksHeld(std::span<const uint32_t> members) const;
  /// The op's calls of functions that have a body.
  std::vector<cost::Call> callsOf(uint32_t op) const;
  /// Whether the op is a constant, a weight, an empty tensor or a fixed address, which its
  /// users list in place of a node. A marked op never is.
  bool foldsIntoUsers(uint32_t op) const { return folds[op]; }
  /// The model's name for a function's argument or result, also by way of its only caller. Empty if
  /// it has none.
  std::string inputName(uint32_t value) const;
  std::string outputName(uint32_t function, size_t position) const;
  /// The function whose results the terminator gives; else noIndex.
  uint32_t functionEndedBy(uint32_t terminator) const;

  const proto::Snapshot &snapshot;
  const cost::Program program;
  const Marks marks;

private:
  /// The ops before it must have been decided.
  bool canFold(uint32_t op) const;
  /// noIndex unless one op alone calls the function, and passes its operands as they are.
  uint32_t onlyCallOf(uint32_t function) const;
  /// The value behind islands, graphs and identities.
  uint32_t behindWrappers(uint32_t value) const;

  /// As op and function, sorted.
  std::vector<std::pair<uint32_t, uint32_t>> allCalls;
  std::set<uint32_t> written;
  std::vector<bool> folds;
};

} // namespace stepwell
