// Which nodes of a level depend on which through memory, by the effects that their ops declare.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"

namespace stepwell {

/// What one node does to one buffer.
struct BufferUse {
  GraphEdge::Kind kind = GraphEdge::Kind::Read;
  /// The nodes that last wrote any of it.
  std::set<uint32_t> writers;
  /// If the node writes or frees it, those that have read it since.
  std::set<uint32_t> readers;
  /// One of those nodes had the buffer as this very value, so the value needs no edge of its own.
  bool handedOn = false;
};

/// By node, and by the value as which the buffer enters the node. `holders` has the node of each
/// op.
///
/// Views of one buffer overlap unless their static offsets and sizes say otherwise. Buffers that
/// come from different arguments, allocations or globals do not. A call does to its operands what
/// its function does to its arguments, where that can be traced.
std::map<std::pair<uint32_t, uint32_t>, BufferUse> bufferUses(const GraphSource &source,
                                                              const GraphLevel &level,
                                                              const std::vector<uint32_t> &holders);

} // namespace stepwell
