// The data flow of a snapshot, one level of nesting at a time.
#pragma once

#include "core/ir/Ops.h"

#include <string>
#include <vector>

namespace stepwell {

/// Some or all of the ops directly inside one op.
struct GraphLevel {
  std::string title;
  uint32_t container = 0;
  std::vector<uint32_t> members; ///< In order.
};

struct GraphNode {
  enum class Kind : uint8_t {
    Op,
    Group, ///< Ops of one layer, or neighbours, in a level that has too many to show.
    Input, ///< A value from outside the level.
  };
  Kind kind = Kind::Op;
  /// The op shown, which for an island is the op that it wraps. For an Input, the value's owner.
  uint32_t op = noIndex;
  /// The value that an Input stands for, or that the node's last op gives; else noIndex.
  uint32_t value = noIndex;
  /// The level's ops that the node stands for, with all that is nested in them.
  std::vector<uint32_t> members;
  /// The constants and variables that the node uses. They have no nodes of their own.
  std::vector<uint32_t> foldedValues;
  std::string title;
  /// Whether there is a level within the node.
  bool opens = false;
};

struct GraphEdge {
  uint32_t from = 0;
  uint32_t to = 0;
  /// The first value that flows along the edge; noIndex for a reference to a symbol.
  uint32_t value = noIndex;
};

struct Graph {
  GraphLevel level;
  std::vector<GraphNode> nodes;
  std::vector<GraphEdge> edges;
};

struct Granularity {
  /// A level with more nodes than this is grouped, which bounds the time of its layout.
  size_t nodeLimit = 600;
  /// A level with more nodes than this is grouped if it has layers.
  size_t layersAbove = SIZE_MAX;
};

/// The op that stands for a member: itself, or the one op that it wraps.
uint32_t shownOp(const proto::Snapshot &snapshot, uint32_t op);
/// Whether the op is a constant or the read of a variable, which is listed within its users.
bool foldsIntoUsers(const proto::Snapshot &snapshot, uint32_t op);

/// The ops directly inside `container`.
GraphLevel levelInside(const proto::Snapshot &snapshot, uint32_t container);
/// The level within a node that opens.
GraphLevel levelInside(const proto::Snapshot &snapshot, const Graph &graph, const GraphNode &node);

Graph buildGraph(const proto::Snapshot &snapshot, GraphLevel level, Granularity grain = {});

/// The node that holds the op, or else the first that it is folded into; noIndex if there is none.
uint32_t nodeOf(const proto::Snapshot &snapshot, const Graph &graph, uint32_t op);

/// Whether the op is in the level that opens within the node, or deeper.
bool hides(const proto::Snapshot &snapshot, const GraphNode &node, uint32_t op);

} // namespace stepwell
