// Runs any step on given inputs.
#include "core/evaluate/Evaluator.h"

#include "core/evaluate/Matching.h"
#include "core/export/Elided.h"
#include "core/export/Signature.h"

#include <format>

namespace stepwell {
namespace {

using Outcome = Evaluation::Outcome;

constexpr double largeValueBytes = 1e6;

bool sameBytes(const std::vector<Port> &first, const std::vector<Port> &second) {
  return std::ranges::equal(first, second, [](const Port &one, const Port &other) {
    return one.array.data() == other.array.data();
  });
}

Evaluation runOnce(const Runnable &runnable, const std::vector<Port> &inputs, uint8_t poison,
                   uint8_t spareByte) {
  Evaluation evaluation{.title = runnable.title, .compiled = runnable.compiled};
  const Result<BoundInputs> bound = bindInputs(runnable.ports, inputs, spareByte);
  if (!bound) {
    evaluation.reason = bound.error();
    return evaluation;
  }
  if (!runnable.compiled && bound->arrays.size() < runnable.ports.inputs.size()) {
    evaluation.reason = {std::format("{} cannot be given its initial state.", runnable.title)};
    return evaluation;
  }
  Result<std::vector<proto::Array>> arrays = runnable.run(bound->arrays, poison);
  if (!arrays) {
    evaluation.outcome = runnable.compiled ? Outcome::Stopped : Outcome::NotRun;
    evaluation.reason = arrays.error();
    return evaluation;
  }
  evaluation.outcome = Outcome::Ran;
  for (Port output : runnable.ports.outputs) {
    std::string name = output.array.name();
    output.spare = output.argument && std::ranges::count(bound->spare, name) > 0;
    for (size_t i = 0; output.argument && i < bound->arrays.size(); ++i)
      if (runnable.ports.inputs[i].array.name() == output.array.name())
        name = bound->arrays[i].name();
    output.array = std::move((*arrays)[evaluation.outputs.size()]);
    output.array.set_name(name);
    evaluation.outputs.push_back(std::move(output));
  }
  return evaluation;
}

} // namespace

Evaluator::Evaluator(Workspace &workspace, const Step &last, std::string python,
                     Cancellation cancel)
    : workspace(workspace), cancel(std::move(cancel)), python(std::move(python)) {
  // If the pipeline means to widen its sums, the steps in front of that are not wrong without it.
  for (const Step *step = &last; step; step = step->parent.get())
    widensSums = widensSums || step->pass.name == "stepwell-widen-sums";
}

std::vector<RunRoute> Evaluator::routesFor(const Step &step) {
  using enum RunRoute;
  if (hasOwnRuntime(step))
    return {Runtime, Plain};
  if (hasLlvmTypes(step) || isPlanned(*step.snapshot))
    return {Plain};
  // Plain loops take many seconds on a large model. The first step may be the reference, though.
  if (hasTensors(step) && step.parent && step.summary.largest().bytes() > largeValueBytes)
    return {Fast, Plain};
  if (hasTensors(step))
    return {Plain, Fast};
  return {Plain, Stock};
}

const Result<Runnable> &Evaluator::prepare(const StepPtr &step, RunRoute route) {
  if (const auto known = prepared.find({step, route}); known != prepared.end())
    return known->second;
  auto make = [&]() -> Result<Runnable> {
    if (const Status whole = requireConstants(*step); !whole)
      return step->engine == xlaEngine && step->parent && !step->isDumped()
                 ? Error{"The steps of XLA's optimizer are kept without their large constants."}
                 : whole.error();
    if (route == RunRoute::Runtime && !step->summary.text_only())
      return exportToRun(workspace, step, python, cancel);
    const FinishRoute finish = route == RunRoute::Fast    ? FinishRoute::Fast
                               : route == RunRoute::Stock ? FinishRoute::Stock
                                                          : FinishRoute::Plain;
    return compileToRun(workspace, step, {finish, true, widensSums}, cancel);
  };
  return prepared.emplace(std::pair(step, route), make()).first->second;
}

Result<Ports> Evaluator::portsOf(const StepPtr &step) {
  Error reason;
  for (const RunRoute route : routesFor(*step)) {
    const Result<Runnable> &runnable = prepare(step, route);
    if (!runnable)
      reason = runnable.error();
    else if (std::ranges::all_of(runnable->ports.inputs, [](const Port &input) {
               return std::ranges::count(input.array.shape(), -1) == 0;
             }))
      return runnable->ports;
  }
  return reason;
}

Result<Ports> Evaluator::portsOf(const StepPtr &step, RunRoute route) {
  const Result<Runnable> &runnable = prepare(step, route);
  return runnable ? Result<Ports>(runnable->ports) : runnable.error();
}

Evaluation Evaluator::run(const StepPtr &step, RunRoute route, const std::vector<Port> &inputs,
                          uint8_t poison) {
  const Result<Runnable> &runnable = prepare(step, route);
  Evaluation evaluation = runnable ? runOnce(*runnable, inputs, poison, poison)
                                   : Evaluation{.reason = runnable.error()};
  evaluation.route = route;
  // An argument that the model lacks is an output only if the results do not depend on it.
  if (const auto spare = std::ranges::find_if(evaluation.outputs, &Port::spare);
      spare != evaluation.outputs.end()) {
    std::vector<Port> results = evaluation.outputs;
    std::vector<Port> others = runOnce(*runnable, inputs, poison, 0).outputs;
    for (std::vector<Port> *ports : {&results, &others})
      std::erase_if(*ports, std::mem_fn(&Port::spare));
    if (!sameBytes(results, others))
      return {.route = route,
              .reason = {std::format("It reads an argument '{}', which the model lacks.",
                                     spare->array.name())}};
  }
  return evaluation;
}

Evaluation Evaluator::evaluate(const StepPtr &step, const std::vector<Port> &inputs, uint8_t poison,
                               std::optional<RunRoute> preferred) {
  std::vector<RunRoute> routes = routesFor(*step);
  std::ranges::stable_partition(routes, [&](RunRoute route) { return route == preferred; });
  Evaluation evaluation;
  for (const RunRoute route : routes)
    if (evaluation.outcome == Outcome::NotRun && !cancel.cancelled())
      evaluation = run(step, route, inputs, poison);
  return evaluation;
}

bool readsUnfilledMemory(Evaluator &evaluator, const StepPtr &step, const Evaluation &first,
                         const std::vector<Port> &inputs) {
  if (!first.ran() || !first.compiled)
    return false;
  const Evaluation second = evaluator.run(step, first.route, inputs, plainPoison);
  if (!second.ran() || sameBytes(first.outputs, second.outputs))
    return false;
  // A program may also differ from run to run, as one that reads the clock does.
  return sameBytes(second.outputs, evaluator.run(step, first.route, inputs, plainPoison).outputs);
}

} // namespace stepwell
