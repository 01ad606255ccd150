// Lays out a level of the graph as a scene.
#pragma once

#include "core/analysis/cost/LayerTimes.h"
#include "core/analysis/graph/Levels.h"
#include "core/base/Cancellation.h"
#include "core/evaluate/OpFigures.h"
#include "core/protocol/Layout.pb.h"
#include "views/graph/GraphScene.h"

#include <map>
#include <set>

namespace stepwell {

struct SceneRequest {
  StepFactsPtr facts;
  /// Of the facts' snapshot and marks.
  std::shared_ptr<const GraphSource> source;
  /// The last is the one to show.
  std::vector<Graph> graphs;
  Granularity grain;
  /// The keys of the nodes to expand.
  std::set<std::string> expanded;
  /// The nodes that hide this op are expanded too.
  uint32_t revealed = noIndex;
  /// Whether nodes say what the step did to them, beside ghosts of the ops that it removed.
  bool changes = false;
  /// If set, nodes say what they cost in a call of this function or signature.
  std::optional<std::string> costEntry;
  /// If there are any, they decide the heat.
  LayerTimes times;
  /// If set, nodes say how far their values are from those of the first step.
  std::shared_ptr<const OpFigures> figures{};
};

/// Layouts by their serialized request. Most steps leave most levels as they were.
using LayoutCache = std::map<std::string, proto::Layout>;

/// Lays out each level by itself, from the inside out. Blocks, so it is for a background thread.
Result<GraphScenePtr> buildScene(SceneRequest request, const NodeStyle &style, LayoutCache &cache,
                                 const Cancellation &cancel);

} // namespace stepwell
