// Builds the graph of a level, and finds the level within a node.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"
#include "core/analysis/graph/Grouping.h"

namespace stepwell {

/// The ops directly inside `container`.
GraphLevel levelInside(const proto::Snapshot &snapshot, uint32_t container);
/// The level within a node that opens. For a call, that is the function's body, or a level of its
/// functions if it has several.
GraphLevel levelInside(const GraphSource &source, const Graph &graph, const GraphNode &node);

/// Every marked op among the level's members, or nested in them, is in the members of one node.
Graph buildGraph(const GraphSource &source, GraphLevel level, Granularity grain = {});

} // namespace stepwell
