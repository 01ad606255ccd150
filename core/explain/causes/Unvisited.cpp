// Explains ops that are left because the pipeline never came to them, or came too early.
#include "core/base/Text.h"
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"
#include "core/pipeline/Presets.h"

#include <format>

namespace stepwell {
namespace {

bool hasNesting(const proto::Snapshot &snapshot, const std::vector<std::string> &nesting) {
  std::set<uint32_t> level{0};
  for (const std::string &anchor : nesting) {
    std::set<uint32_t> next;
    for (uint32_t op = 1; op < opCount(snapshot); ++op)
      if (level.contains(parentOf(opAt(snapshot, op))) &&
          (anchor == "any" || opName(snapshot, op) == anchor))
        next.insert(op);
    level = std::move(next);
  }
  return !level.empty();
}

void explainEmptyNesting(Inquiry &inquiry) {
  const std::vector<PipelineStep> &steps = inquiry.outcome.steps;
  for (size_t index = 0; index < steps.size(); ++index) {
    const Step &step = *steps[index].step;
    if (step.status != StepStatus::Unchanged || hasNesting(*step.snapshot, step.pass.nesting))
      continue;
    const PassSpec plain = underAnchor({.name = step.pass.name, .options = step.pass.options},
                                       *inquiry.catalogue.find(step.pass.name));
    std::map<std::string, bool> lowered;
    const Ops ops = inquiry.take([&](uint32_t op) {
      auto [known, added] = lowered.try_emplace(inquiry.name(op));
      if (StepPtr tried = added ? inquiry.probe.run(inquiry.probe.alone(op), {plain}) : nullptr)
        known->second = !holds(*tried->snapshot, inquiry.name(op));
      return known->second;
    });
    if (ops.empty())
      continue;
    inquiry.conclude({.kind = "visited-nothing",
                      .title = inquiry.nameStep(index) + " visited nothing",
                      .explanation = std::format(
                          "The pass would lower these ops, but it is nested under {}, and at that "
                          "step the module has no such op in that place. MLIR then skips a pass "
                          "without a word. Change its nesting, or run it earlier.",
                          join(step.pass.nesting, " / ")),
                      .removers = {plain}},
                     ops);
  }
}

void explainGraph(Inquiry &inquiry) {
  const Pipeline &pipeline = inquiry.outcome.pipeline;
  const size_t next = inquiry.failed() ? inquiry.lastEntry() : pipeline.size();
  if (std::ranges::any_of(portablePart(pipeline, next, pipeline.size()), [](const Entry &entry) {
        return hasRole(entry.name(), proto::Role::LEAVES_EXECUTOR);
      }))
    return;
  const Ops ops =
      inquiry.takeAhead([&](uint32_t op) { return dialectOf(inquiry.name(op)) == "tf_executor"; });
  if (ops.empty())
    return;
  // The ops within the graph may be fine, but no lowering gets at them.
  Ops all = inquiry.take([&](uint32_t op) {
    return dialectOf(inquiry.name(parentOf(opAt(inquiry.snapshot, op)))) == "tf_executor";
  });
  all.insert(all.end(), ops.begin(), ops.end());
  inquiry.conclude({"missing-pass", "The graph was never made a function",
                    "The model is still a graph of islands, the form in which TensorFlow imports "
                    "it, and the lowerings expect plain functions. Start the pipeline with "
                    "tf-executor-graph-pruning, tf-executor-island-coarsening and canonicalize."},
                   all);
}

/// A few ops get the very pass that they lack. A whole model gets the stages.
void explainEarlyEnd(Inquiry &inquiry) {
  constexpr size_t fewKinds = 6;
  const proto::Target *aim = impliedTarget(inquiry.outcome.pipeline);
  const proto::Target *target = inquiry.outcome.target;
  if (inquiry.failed() || !aim || aim == target)
    return;
  const Ops beyond = illegalOps(inquiry.snapshot, *aim);
  auto arrived = [&](uint32_t op) { return !std::ranges::binary_search(beyond, op); };
  std::set<std::string> kinds;
  for (uint32_t op : inquiry.unexplained)
    if (arrived(op))
      kinds.insert(inquiry.name(op));
  if (kinds.size() > fewKinds)
    inquiry.conclude({"missing-stages", "The pipeline ends at " + aim->title(),
                      std::format("Nothing is wrong with these ops: they are what the pipeline's "
                                  "last conversion aims at. The target, {}, lies further on. Add "
                                  "the stages that lead there, as its preset has them.",
                                  target->title())},
                     inquiry.take(arrived));
}

void explainTensors(Inquiry &inquiry) {
  const proto::Target *target = inquiry.outcome.target;
  if (!target || !(target->forbids_tensors() || target->name() == "llvm"))
    return;
  if (const Pipeline &pipeline = inquiry.outcome.pipeline;
      inquiry.failed() &&
      std::ranges::any_of(
          portablePart(pipeline, inquiry.lastEntry(), pipeline.size()),
          [](const Entry &entry) { return hasRole(entry.name(), proto::Role::BUFFERIZES); }))
    return;
  constexpr std::array below{"linalg.*", "tensor.*", "arith.*",        "math.*",
                             "scf.*",    "func.*",   "bufferization.*"};
  auto onTensors = [&](uint32_t op) {
    const proto::Op &row = opAt(inquiry.snapshot, op);
    std::vector<uint32_t> values = inquiry.flow.values(op);
    for (uint32_t i = 0; i < row.argument_count(); ++i)
      values.push_back(row.first_value() + row.result_count() + i);
    return std::ranges::any_of(
        values, [&](uint32_t value) { return partsOf(inquiry.snapshot, value).tensor; });
  };
  const Ops ops = inquiry.take(
      [&](uint32_t op) { return matchesAny(below, inquiry.name(op)) && onTensors(op); });
  if (!ops.empty())
    inquiry.conclude({"needs-buffers", "Tensors where buffers are needed",
                      "These ops work on tensors, which are values without a place in memory. "
                      "Loops and LLVM need memrefs, and their conversions pass over anything else "
                      "without a word. Run one-shot-bufferize{bufferize-function-boundaries} "
                      "before them."},
                     ops);
}

} // namespace

void explainUnvisited(Inquiry &inquiry) {
  explainEmptyNesting(inquiry);
  explainGraph(inquiry);
  explainEarlyEnd(inquiry);
  explainTensors(inquiry);
}

} // namespace stepwell
