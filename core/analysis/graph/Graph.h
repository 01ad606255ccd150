// One level of a snapshot's nesting as nodes and edges. Plain values, which refer to the snapshot
// by index.
#pragma once

#include "core/analysis/Marks.h"
#include "core/ir/Ops.h"

#include <string>
#include <vector>

namespace stepwell {

/// Some or all of the ops directly inside one op. If they lie in several regions, each region is a
/// node; if in several blocks, each block.
struct GraphLevel {
  std::string title;
  uint32_t container = 0;
  std::vector<uint32_t> members; ///< In order.
  /// Each op is a node, whatever its region and block.
  bool flat = false;
};

/// In rising order of how much an op says about its layer.
enum class OpCategory : uint8_t {
  Other,
  Memory,
  Shape,
  Quantization,
  Elementwise,
  Activation,
  Normalization,
  Reduction,
  Control,
  Layer,
};

/// What a node says. All of it is printable text.
struct Caption {
  struct Row {
    enum class Kind : uint8_t {
      Attribute,
      Operand, ///< A constant or a variable. `op` is the op that is folded into the row, if any.
      Callee,  ///< `op` is the function.
      Code,    ///< A line of a block. `op` is that line's.
      Message, ///< What the pass said of `op`.
      Former,  ///< An op of the step before, which the node replaces.
      Note,
    };
    Kind kind = Kind::Attribute;
    std::string label;
    std::string value;
    uint32_t op = noIndex;
  };
  std::string title;
  std::vector<Row> rows = {};
  OpCategory category = OpCategory::Other;
  /// The node's own op, or the one that says the most about a group; may be noIndex.
  uint32_t mainOp = noIndex;
};

enum class NodeChange : uint8_t { Same, Changed, Added, Merged, Split, Removed };

struct GraphEdge {
  enum class Kind : uint8_t {
    Data,
    Control, ///< Of tf_executor.
    Call,    ///< Or any other reference to a symbol.
    // What the target does to a buffer that the source made, wrote or read before it.
    Read,
    Write,
    Update,
    Free,
    Unknown,
    Branch, ///< Or the way to a terminator that depends on nothing.
    Back,   ///< A branch that closes a loop.
  };
  uint32_t from = 0;
  uint32_t to = 0;
  Kind kind = Kind::Data;
  /// The first value that flows along the edge, or noIndex.
  uint32_t value = noIndex;
  /// Which operand of the target's own op it is, or -1.
  int operand = -1;
  std::string label = {};
  /// It starts or ends at a ghost.
  bool ghost = false;
};

struct GraphNode {
  enum class Kind : uint8_t {
    Op,
    Group, ///< Ops of one layer, or neighbours, in a level that has too many to show.
    Region,
    Block,
    Input,  ///< A value from outside the level.
    Output, ///< A named result of the function, or a block outside the level.
    Ghost,  ///< An op of the step before that is gone. It has only a caption.
  };
  /// An operand that has no node of its own.
  struct FoldedUse {
    uint32_t user = noIndex;
    int operand = 0;
    uint32_t value = noIndex;
    /// That of the edge that it would have.
    GraphEdge::Kind kind = GraphEdge::Kind::Data;
  };

  Kind kind = Kind::Op;
  /// The op shown, which for an island is the op that it wraps. For an Input, the value's owner.
  uint32_t op = noIndex;
  /// The value that an Input stands for, or that the node's last op gives; else noIndex.
  uint32_t value = noIndex;
  /// The level's ops that the node stands for, with all that is nested in them.
  std::vector<uint32_t> members;
  std::vector<FoldedUse> foldedUses;
  /// The ops that give those operands.
  std::vector<uint32_t> foldedOps;
  /// Names the node in a path of levels.
  std::string title;
  /// Whether there is a level within the node, or in the functions that it calls.
  bool opens = false;
  /// All that it is, holds and calls.
  MarkCount marks;
  /// These two are filled in only for a level that is shown.
  Caption caption;
  NodeChange change = NodeChange::Same;
};

struct Graph {
  GraphLevel level;
  std::vector<GraphNode> nodes;
  /// Those that end at one node are in the order of its operands.
  std::vector<GraphEdge> edges;
  /// All that the level holds and calls, with the op that it is the inside of.
  MarkCount marks;
};

/// The node that holds the op, or else the first that it is folded into; noIndex if there is none.
/// The search starts at node `first`.
uint32_t nodeOf(const proto::Snapshot &snapshot, const Graph &graph, uint32_t op,
                uint32_t first = 0);

/// Whether the op is in the level that opens within the node, or deeper.
bool hides(const proto::Snapshot &snapshot, const GraphNode &node, uint32_t op);

/// Visits the members, and all ops that are nested in them.
template <typename Visit>
void forEachOp(const proto::Snapshot &snapshot, const std::vector<uint32_t> &members, Visit visit) {
  for (const uint32_t member : members)
    for (uint32_t op = member; op < opAt(snapshot, member).end(); ++op)
      visit(op);
}

std::string_view toText(GraphNode::Kind kind);
std::string_view toText(GraphEdge::Kind kind);
std::string_view toText(OpCategory category);
std::string_view toText(NodeChange change);

} // namespace stepwell
