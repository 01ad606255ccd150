// The graph of a level whose ops lie in one block.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"
#include "core/analysis/graph/Grouping.h"

namespace stepwell {

/// Adds a node for each op or group of ops, and edges for values, memory and symbols.
void addDataFlow(const GraphSource &source, Graph &graph, Granularity grain);

} // namespace stepwell
