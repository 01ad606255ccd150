// What the nodes and edges of a level say.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"
#include "core/analysis/graph/OpTable.h"
#include "core/ir/Listing.h"

namespace stepwell {

/// The source must outlive it. For one thread at a time.
class Captioner {
public:
  explicit Captioner(const GraphSource &source) : source(source), program(source.program) {}

  /// Fills in the nodes' captions, and the labels of the edges that carry values.
  void describe(Graph &graph);
  Caption captionOf(const GraphNode &node);

private:
  const OpEntry &entryOf(uint32_t op);
  /// The title, category and attributes.
  Caption headOf(uint32_t op);
  Caption ofOp(const GraphNode &node);
  Caption ofGroup(const GraphNode &node);
  Caption ofBlock(const GraphNode &node);
  void addOperands(Caption &caption, const GraphNode &node);

  const GraphSource &source;
  const cost::Program &program;
  std::optional<Listing> listing;
  /// By the string id of an op's name.
  std::map<uint32_t, const OpEntry *> entries;
};

} // namespace stepwell
