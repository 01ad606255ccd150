// Sets a node's caption in type, and measures the room that this takes.
#pragma once

#include "core/analysis/cost/Cost.h"
#include "core/evaluate/OpFigures.h"
#include "views/graph/GraphScene.h"

namespace stepwell {

/// A node whose box has its size but no place. `figures` may be null.
GraphScene::Node wordNode(const StepFacts &facts, const GraphNode &node,
                          const std::optional<Cost> &cost, const OpFigures *figures,
                          const NodeStyle &style);

} // namespace stepwell
