// The graph of a level that has several regions, or several blocks.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/analysis/graph/GraphSource.h"
#include "core/analysis/graph/Grouping.h"

namespace stepwell {

/// "cond", "else" or "region 2".
std::string regionRole(const cost::Program &program, uint32_t op, uint32_t region);

/// Adds a node for each region, named by its role.
void addRegions(const GraphSource &source, Graph &graph);

/// Adds a node for each block, or for each group of blocks, and an edge for each branch.
void addBlocks(const GraphSource &source, Graph &graph, Granularity grain);

} // namespace stepwell
