// Puts a step's cost together from its parts, where the step allows it to be counted.
#include "core/analysis/cost/Cost.h"

#include "core/analysis/cost/Layers.h"
#include "core/analysis/cost/Memory.h"
#include "core/analysis/cost/Runs.h"
#include "core/ir/Types.h"

#include <set>

namespace stepwell {
namespace {

using namespace cost;
using Trust = Figure::Trust;

void noteDynamicShapes(const Program &program, const std::vector<uint32_t> &functions, Cost &cost) {
  if (cost.total.macs.exact() && cost.total.weightBytes.exact() &&
      cost.total.activationBytes.exact())
    return;
  std::set<Trust> met;
  for (const uint32_t function : functions)
    for (uint32_t op = function; op < program.op(function).end(); ++op) {
      const proto::Op &row = program.op(op);
      for (uint32_t i = 0; i < row.result_count() + row.argument_count(); ++i)
        if (!program.users(row.first_value() + i).empty())
          met.insert(program.shape(row.first_value() + i).bytes().trust);
    }
  if (met.contains(Trust::Assumed))
    cost.notes.emplace_back("A dynamic leading dimension, usually the batch, counts as 1.");
  if (met.contains(Trust::Partial))
    cost.notes.emplace_back("Tensors whose shapes are dynamic or not yet inferred are left out.");
}

/// Once memory is planned, all buffers are parts of three regions, whose sizes the plan has.
void useMemoryPlan(std::string_view plan, Cost &cost) {
  auto size = [&](std::string_view key) {
    const std::vector<int64_t> numbers = integersIn(dictionaryValue(plan, key));
    return numbers.empty() ? Figure::unknown() : Figure{static_cast<double>(numbers[0])};
  };
  cost.total.weightBytes = size("constant_size");
  cost.total.activationBytes = size("activations_size") + size("mutable_size");
  for (LayerCost &layer : cost.layers)
    layer.cost.weightBytes = layer.cost.activationBytes = Figure::unknown();
  cost.notes.emplace_back("The bytes are those of the program's memory plan, which has no layers.");
}

/// Why nothing can be counted from `entry`; empty if it can.
std::string_view whyUncountable(const Program &program, uint32_t entry) {
  if (program.snapshot.text_only())
    return "Nothing is counted in a step that is open as text, whose types are unknown.";
  if (entry == noIndex)
    return "The module has no public function to count from.";
  bool vectorized = false;
  for (uint32_t op = entry; op < program.op(entry).end(); ++op) {
    if (program.is(op, "llvm.func llvm.fmul llvm.mul llvm.br llvm.intr.* cf.br"))
      return "Nothing is counted in the cf and llvm dialects, where loops are jumps. An earlier "
             "step has the figures.";
    // A kernel's loops run over a range of tasks that only its caller knows.
    for (const uint32_t callee : program.callees(op))
      vectorized |= !program.attribute(callee, "stepwell.vectorized").empty();
  }
  return vectorized ? "Nothing is counted in vector kernels. An earlier step has the figures." : "";
}

} // namespace

Cost costOf(const proto::Snapshot &snapshot, std::string_view entryName, const LayerTimes &times) {
  const Program program(snapshot);
  Cost cost;
  cost.ops.resize(opCount(snapshot));
  cost.macsWithin.resize(opCount(snapshot));
  const uint32_t entry = program.entry(entryName);
  const std::string_view plan = cost.ops.empty() ? "" : program.attribute(0, "stepwell.bundle");
  Runs runs;
  if (const std::string_view obstacle = whyUncountable(program, entry); !obstacle.empty()) {
    cost.total = {Figure::unknown(), Figure::unknown(), Figure::unknown(), {}};
    cost.notes.emplace_back(obstacle);
  } else {
    runs = countRuns(program, entry, cost);
    if (plan.empty())
      countMemory(program, runs.functions, cost.ops);
  }
  chargeTimes(program, times, cost);
  gatherLayers(program, cost);
  noteDynamicShapes(program, runs.functions, cost);
  cost.notes.insert(cost.notes.end(), runs.notes.begin(), runs.notes.end());
  if (!plan.empty())
    useMemoryPlan(plan, cost);
  return cost;
}

} // namespace stepwell
