// What a step did to the nodes of a level: which are new, changed, merged or split, and which ops
// are gone.
#pragma once

#include "core/analysis/diff/Diff.h"
#include "core/analysis/graph/Captions.h"

namespace stepwell {

/// The snapshots must outlive it. For one thread at a time.
class GraphChanges {
public:
  GraphChanges(const proto::Snapshot &before, const proto::Snapshot &after, const Diff &diff);

  /// Sets each node's change, and adds to its caption what it replaces. An op that is gone and left
  /// nothing in its place becomes a ghost beside its neighbours. The captions must be there.
  void annotate(Graph &graph);

private:
  /// An op of the snapshot before that left nothing, and the op after beside which it belongs.
  struct Removal {
    uint32_t op = noIndex;
    uint32_t neighbour = noIndex;
  };

  void findRemovals();
  uint32_t neighbourOf(uint32_t removed, uint32_t home) const;
  /// The ops that `op` came from, and that are no longer there themselves.
  std::vector<uint32_t> replacedBy(uint32_t op) const;
  void annotate(GraphNode &node) const;
  void addGhosts(Graph &graph, const std::vector<uint32_t> &removed);

  const GraphSource before;
  const proto::Snapshot &after;
  Captioner captioner;
  std::vector<OpChange> changes;
  // By op of the snapshot before.
  std::vector<uint32_t> kept;       ///< The op that it still is, or noIndex.
  std::vector<uint32_t> successors; ///< That, or else the last op that it became, or noIndex.
  std::vector<uint32_t> parts;      ///< How many ops it became, without constants and bodies.
  std::vector<Removal> removals;
};

} // namespace stepwell
