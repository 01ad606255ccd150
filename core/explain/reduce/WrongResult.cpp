// Whether passes change what a module computes.
#include "core/explain/reduce/WrongResult.h"

#include "core/evaluate/Attribution.h"
#include "core/evaluate/Inputs.h"
#include "core/export/Signature.h"

namespace stepwell {

std::optional<std::vector<proto::Array>>
inputsThatShowWrong(Workspace &sandbox, const StepPtr &before, const StepPtr &after,
                    const ValidateOptions &options, const Cancellation &cancel) {
  Evaluator evaluator(sandbox, *after, options.python, cancel);
  const Result<Ports> ports = evaluator.portsOf(before, RunRoute::Plain);
  if (!ports)
    return std::nullopt;
  ValidateOptions random = options;
  random.data.clear();
  Result<Inputs> inputs = makeInputs(ports->inputs, before, options, sandbox.limits());
  if (!inputs)
    inputs = makeInputs(ports->inputs, before, random, sandbox.limits());
  if (!inputs)
    return std::nullopt;
  const Evaluation right = evaluator.run(before, RunRoute::Plain, inputs->given);
  if (!right.ran() || holdsNonFinite(right.outputs) ||
      readsUnfilledMemory(evaluator, before, right, inputs->given))
    return std::nullopt;
  const Evaluation wrong = evaluator.evaluate(after, inputs->given, nanPoison, RunRoute::Plain);
  if (wrong.outcome == Evaluation::Outcome::NotRun || cancel.cancelled())
    return std::nullopt;
  if (wrong.ran())
    if (const Result<Compared> compared =
            Tolerances(options, {}).compare(wrong.outputs, right.outputs);
        !compared || !compared->differing)
      return std::nullopt;
  std::vector<proto::Array> arrays;
  for (const Port &input : inputs->given)
    arrays.push_back(input.array);
  return arrays;
}

bool mayActOutside(const Step &step) {
  const SnapshotPtr snapshot = step.snapshot;
  for (uint32_t op = 0; op < opCount(*snapshot); ++op)
    if (opName(*snapshot, op) == "func.func" && opAt(*snapshot, op).end() == op + 1)
      return true;
  return holdsOps(step, {"llvm"});
}

size_t wholeArguments(const Step &step) {
  const Result<Signature> signature = signatureOf(step, {});
  return !signature ? 0 : std::ranges::count_if(signature->inputs, [](const FunctionPort &port) {
    return port.type.element == "i32" || port.type.element == "i64";
  });
}

} // namespace stepwell
