// The cost of the open model as a whole.
#include "core/plan/ModelCost.h"

#include "core/pipeline/Presets.h"
#include "core/plan/Planner.h"

namespace stepwell {

static auto doubtOf(const Cost &cost) {
  return std::tuple(cost.total.macs.trust, cost.total.activationBytes.trust,
                    cost.total.weightBytes.trust);
}

/// Up to the last pass that infers shapes before any op is lowered.
static Pipeline shapeSteps(Pipeline pipeline) {
  const auto lowering = std::ranges::find_if(pipeline, [](const Entry &entry) {
    return hasRole(entry.name(), proto::Role::LOWERS_MODEL);
  });
  pipeline.erase(lowering, pipeline.end());
  while (!pipeline.empty() && !hasRole(pipeline.back().name(), proto::Role::INFERS_SHAPES))
    pipeline.pop_back();
  return pipeline;
}

ModelCost costOfModel(Workspace &workspace, const Cancellation &cancel) {
  const auto model = workspace.model();
  ModelCost best{model->root, costOf(*model->root->snapshot, model->signature)};
  if (doubtOf(best.cost) == doubtOf({}))
    return best;
  const Result<Plan> plan = planRequest(workspace, {.target = "linalg"}, cancel);
  if (!plan) {
    best.notes.emplace_back(plan.error());
    return best;
  }
  StepPtr last = model->root;
  for (const Entry &entry : shapeSteps(plan->pipeline)) {
    const auto steps = workspace.run(last, {entry}, cancel);
    if (!steps || steps->empty() || !steps->back().step->succeeded())
      break;
    last = steps->back().step;
    if (Cost cost = costOf(*last->snapshot, model->signature); doubtOf(cost) < doubtOf(best.cost))
      best = {last, std::move(cost)};
    if (doubtOf(best.cost) == doubtOf({}))
      break;
  }
  if (best.step != model->root)
    best.notes.insert(best.notes.begin(), plan->notes.begin(), plan->notes.end());
  return best;
}

} // namespace stepwell
