// Tells what kind of difference a bisection has found.
#include "core/evaluate/Attribution.h"

#include <cmath>
#include <format>
#include <random>

namespace stepwell {
namespace {

using Kind = Finding::Kind;

/// Each float moves in its last digit or so. That is enough to round every sum anew.
std::vector<Port> nudged(std::vector<Port> inputs, const proto::Snapshot &step) {
  // A step that computes in half precision would round a smaller change away.
  auto computesIn = [&](std::string_view type) {
    return std::ranges::count(step.strings(), type) > 0;
  };
  const Number least = computesIn("bf16") ? 0x1p-9 : computesIn("f16") ? 0x1p-12 : 0;
  std::mt19937 random; // NOLINT(cert-msc32-c,cert-msc51-cpp): a verdict must be repeatable.
  for (Port &input : inputs) {
    const ElementType &type = typeOf(input.array);
    const Number unit = type.mlir == "bf16" ? 0x1p-7
                        : type.bytes == 2   ? 0x1p-10
                        : type.bytes == 4   ? 0x1p-19
                                            : 0x1p-48;
    const Number change = std::max(unit, least);
    std::string &data = *input.array.mutable_data();
    for (size_t at = 0; !type.whole() && at < data.size(); at += type.bytes)
      type.write(type.read(&data[at]) * (random() % 4 == 0 ? 1 - change : 1 + change), &data[at]);
  }
  return inputs;
}

/// The largest relative L2 error of the outputs that differ. Infinite if it is not a matter of
/// degree.
double distance(const Trials &trials, const std::vector<Port> &got,
                const std::vector<Port> &wanted) {
  const Result<Compared> compared = trials.tolerances.compare(got, wanted);
  double largest = compared ? 0 : INFINITY;
  for (size_t i = 0; compared && i < wanted.size(); ++i) {
    const std::optional<proto::Array> &output = compared->outputs[i];
    if (!output || wanted[i].unknown || trials.tolerances.agree(*output, wanted[i].array))
      continue;
    const proto::Agreement agreement = compareArrays(*output, wanted[i].array, {});
    largest = std::max(largest, agreement.problem().empty() ? agreement.relative_l2() : INFINITY);
  }
  return largest;
}

/// How far the outputs move when the inputs are nudged, if that is beyond the tolerance too and
/// explains `error`.
std::optional<double> sensitivity(const Trials &trials, const StepPtr &step, const Evaluation &run,
                                  double error) {
  // Each op rounds, and the nudge rounds only once.
  constexpr double allowance = 8;
  if (!std::isfinite(error))
    return std::nullopt;
  const Evaluation moved =
      trials.evaluator.run(step, run.route, nudged(trials.inputs, *step->snapshot));
  const double change = moved.ran() ? distance(trials, moved.outputs, run.outputs) : 0;
  return std::isfinite(change) && error <= allowance * change ? std::optional(change)
                                                              : std::nullopt;
}

std::string sensitivityText(double change, double error) {
  return std::format("Changing the inputs in their last digits moves the outputs by {:.2g} in "
                     "relative L2, and the difference is {:.2g}. So the model amplifies rounding, "
                     "and no step can be blamed on these inputs.",
                     change, error);
}

/// If the step has changed one op alone, or only ops of one layer.
void pointByDiff(const StepPtr &step, Finding &finding) {
  if (!step->diff)
    return;
  const SnapshotPtr snapshot = step->snapshot;
  const std::vector<OpChange> changes = opChanges(*step->diff, opCount(*snapshot));
  OpSet changed;
  for (uint32_t op = 1; op < changes.size(); ++op)
    if (changes[op] != OpChange::Same)
      changed.push_back(op);
  // Those that only take the new op's result are not changed themselves.
  if (step->diff->added > 0)
    std::erase_if(changed, [&](uint32_t op) {
      return std::ranges::binary_search(step->diff->rewirings, op, {}, &Diff::Rewiring::op);
    });
  if (changed.empty())
    return;
  const proto::Op &first = opAt(*snapshot, changed[0]);
  if (changed.size() > 1 && (first.layer() == 0 || std::ranges::any_of(changed, [&](uint32_t op) {
                               return opAt(*snapshot, op).layer() != first.layer();
                             })))
    return;
  const uint32_t op = mainOpOf(*snapshot, changed, {});
  const OpValue value{.op = op,
                      .name = opName(*snapshot, op),
                      .layer = stringAt(*snapshot, opAt(*snapshot, op).layer()),
                      .source = stringAt(*snapshot, opAt(*snapshot, op).source())};
  finding.pointAt(value);
  finding.explanation += std::format(" {} {}.",
                                     changed.size() == 1 ? "The only op that it changes is"
                                                         : "It changes only the ops around",
                                     describeOp(value));
}

bool holdsNewOps(const Step &step, uint32_t op) {
  const SnapshotPtr snapshot = step.snapshot;
  const std::vector<OpChange> changes = opChanges(*step.diff, opCount(*snapshot));
  return op != noIndex &&
         std::any_of(changes.begin() + op, changes.begin() + opAt(*snapshot, op).end(),
                     [](OpChange change) { return change == OpChange::Added; });
}

/// A slight fault may pass the tolerance at its own op, and exceed it at a later one that the step
/// has left alone. Then a strict comparison finds it.
std::optional<ValuePairs> pairUp(const StepValues &was, const StepValues &is,
                                 const Tolerances &usual) {
  static const Tolerances strict({.relativeTolerance = 1e-6}, {});
  const ValuePairs pairs(was, is, usual);
  const std::optional<size_t> wrong = pairs.firstWrong();
  if (!wrong || holdsNewOps(*is.step, is.values[*wrong].op))
    return pairs;
  const ValuePairs finer(was, is, strict);
  const std::optional<size_t> earlier = finer.firstWrong();
  return earlier && holdsNewOps(*is.step, is.values[*earlier].op) ? finer : pairs;
}

void showOutput(const Trials &trials, const Evaluation &run, const std::vector<Port> &wanted,
                Finding &finding) {
  const Result<Compared> compared = trials.tolerances.compare(run.outputs, wanted);
  if (!compared || !compared->differing)
    return;
  if (const std::optional<proto::Array> &output = compared->outputs[*compared->differing])
    finding.showElements(*output, wanted[*compared->differing].array,
                         trials.tolerances.of(*output));
}

/// The sentence that names the step, or the steps of which it is one.
std::string whichStep(const std::vector<StepPtr> &chain, size_t good, size_t bad, Finding &finding,
                      std::string_view deed) {
  const std::vector<size_t> candidates = Bisection::candidatesOf(chain);
  const size_t earliest = *std::ranges::upper_bound(candidates, good);
  finding.place.set_earliest_step(earliest);
  if (earliest == bad)
    return std::format("Step {}, {}, {}.", bad, chain[bad]->pass.name, deed);
  return std::format("One of the steps from {}, {}, to {}, {}, {}. Those before the last cannot be "
                     "run, so it is not known which.",
                     earliest, chain[earliest]->pass.name, bad, chain[bad]->pass.name, deed);
}

/// Whether an operand of the result's shape is finite at one of the elements that differ.
bool differsWhereFinite(const OpValue &operand, const OpValue &result,
                        const proto::FirstWrong &place) {
  if (!haveSameShape(operand.array, result.array))
    return false;
  const std::vector<Number> numbers = numbersOf(operand.array);
  return std::ranges::any_of(place.elements(), [&](const proto::Element &element) {
    int64_t at = 0;
    for (int axis = 0; axis < element.index_size(); ++axis)
      at = (at * operand.array.shape(axis)) + element.index(axis);
    return std::isfinite(numbers[at]) && std::isfinite(element.expected()) &&
           std::isfinite(element.value());
  });
}

/// If the op whose result differs takes a NaN, or makes one of an infinity. An infinity alone may
/// well be meant, as a mask is.
std::optional<Finding> reachedByNonFinite(const ValuePairs &pairs, const OpValue &counterpart,
                                          const proto::FirstWrong &place,
                                          const std::vector<StepPtr> &chain, size_t bad) {
  for (const size_t read : counterpart.reads) {
    const OpValue &operand = pairs.before.values[read];
    if (const OpValue *origin = originOfNonFinite(pairs.before, operand);
        origin && (hasNan(operand) || hasNan(counterpart)) &&
        !differsWhereFinite(operand, counterpart, place)) {
      Finding finding = nonFiniteAt(pairs.before, *origin, chain.front());
      finding.explanation += std::format(
          " It reaches {}, which gives another result for it after step {}, {}. Runtimes and "
          "compilers differ in how they treat such values, so keep it from arising.",
          describeOp(counterpart), bad, chain[bad]->pass.name);
      return finding;
    }
  }
  return std::nullopt;
}

} // namespace

bool holdsNonFinite(const std::vector<Port> &outputs) {
  return std::ranges::any_of(outputs, [](const Port &output) {
    return !output.unknown && std::ranges::any_of(numbersOf(output.array), [](Number number) {
      return !std::isfinite(number);
    });
  });
}

std::optional<Finding> traceNonFinite(const Trials &trials, const StepPtr &step) {
  const Result<StepValues> values = valuesOf(trials.evaluator, step, trials.inputs);
  const OpValue *origin = values ? originOfNonFinite(*values) : nullptr;
  return origin ? std::optional(nonFiniteAt(*values, *origin, step)) : std::nullopt;
}

Finding diagnoseStep(const Trials &trials, const std::vector<Port> &wanted, size_t good,
                     size_t bad) {
  const std::vector<StepPtr> &chain = trials.bisection.chain;
  const Evaluation &before = *trials.bisection.judgeAgain(good, wanted).evaluation;
  const Judged judged = trials.bisection.judgeAgain(bad, wanted);
  const Evaluation &after = *judged.evaluation;
  Finding finding{.kind = Kind::WrongPass, .step = chain[bad]};
  if (judged.verdict == Verdict::Stops) {
    finding.explanation = whichStep(chain, good, bad, finding, "makes the program stop") + " " +
                          judged.reason.message;
    pointByDiff(chain[bad], finding);
    return finding;
  }

  const std::string narrow = narrowingBetween(*chain[good]->snapshot, *chain[bad]->snapshot);
  const double error = distance(trials, after.outputs, before.outputs);
  if (error == 0)
    return {Kind::Rounding,
            std::format("Rounding has grown past the tolerance by step {}, {}, which agrees with "
                        "the step before it. No step is at fault.",
                        bad, chain[bad]->pass.name)};
  if (narrow.empty())
    if (const auto change = sensitivity(trials, chain[good], before, error))
      return {Kind::Rounding, sensitivityText(*change, error)};

  showOutput(trials, after, wanted, finding);
  const Result<StepValues> was =
      valuesOf(trials.evaluator, chain[good], trials.inputs, plainPoison, before.route);
  const Result<StepValues> is =
      was ? valuesOf(trials.evaluator, chain[bad], trials.inputs, plainPoison, after.route)
          : was.error();
  const std::optional<ValuePairs> pairs = is ? pairUp(*was, *is, trials.tolerances) : std::nullopt;
  if (!narrow.empty()) {
    finding.kind = Kind::Loss;
    finding.explanation =
        whichStep(chain, good, bad, finding, "brings in " + narrow + ", and so gives up precision");
    if (pairs)
      explainLoss(*pairs, finding);
    return finding;
  }

  finding.explanation = whichStep(chain, good, bad, finding, "changes the result");
  // Poison shows as a NaN in floats.
  const bool mayBePoison =
      holdsNonFinite(after.outputs) || std::ranges::any_of(after.outputs, [](const Port &output) {
        return typeOf(output.array).whole();
      });
  if (mayBePoison && readsUnfilledMemory(trials.evaluator, chain[bad], after, trials.inputs))
    finding.explanation += " After it, the module reads memory that nothing has filled.";
  if (const std::optional<size_t> wrong = pairs ? pairs->firstWrong() : std::nullopt) {
    finding.pointAtFirstWrong(*pairs, *wrong);
    if (auto fault =
            reachedByNonFinite(*pairs, *pairs->counterpartOf(*wrong), finding.place, chain, bad))
      return *fault;
  } else {
    pointByDiff(chain[bad], finding);
    if (finding.op == noIndex)
      finding.explanation +=
          " It is not known at which op. " +
          (is ? "No value can be paired with one before the step." : is.error().message);
  }
  if (judged.routes > 1)
    finding.explanation += " A second route gives a wrong result too.";
  return finding;
}

Finding diagnoseStart(const Trials &trials, const std::vector<Port> &wanted, size_t first,
                      const std::string &reference) {
  const StepPtr &step = trials.bisection.chain[first];
  const Judged judged = trials.bisection.judgeAgain(first, wanted);
  const Evaluation &run = *judged.evaluation;
  if (readsUnfilledMemory(trials.evaluator, step, run, trials.inputs))
    return findUnfilled(trials.evaluator, step, run.route, trials.inputs);
  const std::string opening =
      std::format("Step {}, the first that can be run, {} already, so no later pass is blamed.",
                  first, run.ran() ? "differs from " + reference : "stops");
  if (!run.ran())
    return {Kind::Unattributed, opening + " " + judged.reason.message};
  std::optional<Finding> fault = traceNonFinite(trials, step);
  if (fault && (holdsNonFinite(run.outputs) || holdsNonFinite(wanted)))
    return *fault;
  const double error = distance(trials, run.outputs, wanted);
  if (const auto change = sensitivity(trials, step, run, error))
    return {Kind::Rounding, sensitivityText(*change, error)};
  Finding finding{
      Kind::Unattributed,
      std::format("{} It was run by {}. The cause may lie there, in the import, or in {}.", opening,
                  run.title, reference)};
  if (fault)
    finding.explanation +=
        " " + fault->explanation + " That may be the cause, as runtimes treat it differently.";
  return finding;
}

} // namespace stepwell
