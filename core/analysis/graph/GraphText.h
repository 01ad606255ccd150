// A level of the graph as JSON, or in Graphviz's language. Its captions must be there.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/protocol/Graph.pb.h"

namespace stepwell {

/// The last of the graphs, which run from the module's down.
proto::GraphReport graphReport(const proto::Snapshot &snapshot, const std::vector<Graph> &graphs);

std::string dotText(const Graph &graph);

} // namespace stepwell
