// What findings share, and those that are faults of the model itself.
#include "core/evaluate/Finding.h"

#include <cmath>
#include <format>

namespace stepwell {
namespace {

template <typename Test> bool holds(const OpValue &value, Test test) {
  return !typeOf(value.array).whole() && std::ranges::any_of(numbersOf(value.array), test);
}

/// A buffer that is filled with an infinity, as the start of a maximum, does not count.
bool hasNonFinite(const OpValue &value) {
  return value.reads.empty() && !value.name.empty()
             ? hasNan(value)
             : holds(value, [](Number number) { return !std::isfinite(number); });
}

} // namespace

bool hasNan(const OpValue &value) {
  return holds(value, [](Number number) { return std::isnan(number); });
}

std::string_view toText(Finding::Kind kind) {
  constexpr std::string_view words[]{"wrong-pass", "loss", "model-fault", "rounding",
                                     "unattributed"};
  return words[static_cast<size_t>(kind)];
}

void Finding::pointAt(const OpValue &value) {
  op = value.op;
  place.set_op(value.name);
  place.set_layer(value.layer);
  place.set_source(value.source);
}

void Finding::pointAtFirstWrong(const ValuePairs &pairs, size_t wrong) {
  const OpValue &value = pairs.after.values[wrong];
  pointAt(value);
  showElements(value.array, pairs.counterpartOf(wrong)->array, pairs.toleranceFor(value));
  explanation += std::format(" The first op whose inputs agree and whose result does not is {}.",
                             describeOp(value));
}

void Finding::showElements(const proto::Array &got, const proto::Array &wanted,
                           Tolerance tolerance) {
  if (!haveSameShape(got, wanted))
    return;
  const Mismatches mismatches = findMismatches(got, wanted, tolerance);
  place.set_mismatches(mismatches.count);
  place.mutable_elements()->Assign(mismatches.first.begin(), mismatches.first.end());
}

std::string describeOp(const OpValue &value) {
  if (value.name.empty())
    return std::format("the input '{}'", value.layer);
  if (!value.layer.empty())
    return std::format("{} in the layer {}", value.name, value.layer);
  return value.source.empty() ? value.name : std::format("{} at {}", value.name, value.source);
}

const OpValue *originOfNonFinite(const StepValues &run, const OpValue &value) {
  const OpValue *origin = nullptr;
  for (const OpValue *next = hasNonFinite(value) ? &value : nullptr; next;) {
    origin = std::exchange(next, nullptr);
    for (const size_t read : origin->reads)
      if (!next && hasNonFinite(run.values[read]))
        next = &run.values[read];
  }
  return origin;
}

const OpValue *originOfNonFinite(const StepValues &run) {
  for (const size_t output : run.outputs)
    if (const OpValue *origin = originOfNonFinite(run, run.values[output]))
      return origin;
  const auto first = std::ranges::find_if(run.values, hasNan);
  return first == run.values.end() ? nullptr : originOfNonFinite(run, *first);
}

Finding nonFiniteAt(const StepValues &run, const OpValue &origin, const StepPtr &first) {
  OpValue traced{.name = origin.name, .layer = origin.layer, .source = origin.source};
  const SnapshotPtr snapshot = first->snapshot;
  if (origin.op != noIndex)
    traced.op = mainOpOf(*snapshot, ancestorsAt(first, run.step, {origin.op}), origin.name);
  if (traced.op != noIndex)
    traced.name = opName(*snapshot, traced.op);
  Finding finding{.kind = Finding::Kind::ModelFault,
                  .explanation =
                      std::format("{} starts at {}.", hasNan(origin) ? "A NaN" : "An infinity",
                                  describeOp(traced)),
                  .step = first};
  finding.pointAt(traced);
  return finding;
}

Finding findUnfilled(Evaluator &evaluator, const StepPtr &step, RunRoute route,
                     const std::vector<Port> &inputs) {
  Finding finding{.kind = Finding::Kind::ModelFault,
                  .explanation =
                      "The outputs change with the poison in fresh memory, so the module "
                      "reads memory that nothing has filled.",
                  .step = step};
  const Result<StepValues> one = valuesOf(evaluator, step, inputs, nanPoison, route);
  const Result<StepValues> other = valuesOf(evaluator, step, inputs, plainPoison, route);
  if (!one || !other)
    return finding;
  auto varies = [&](size_t value) {
    return one->values[value].array.data() != other->values[value].array.data();
  };
  const OpValue *origin = nullptr;
  for (const std::vector<size_t> *next = &one->outputs; next;) {
    const auto found = std::ranges::find_if(*next, varies);
    origin = found == next->end() ? origin : &one->values[*found];
    next = found == next->end() ? nullptr : &origin->reads;
  }
  if (origin) {
    finding.pointAt(*origin);
    finding.explanation += std::format(
        " It shows first in the result of {}. If that adds to its destination, fill the "
        "destination first, as linalg.fill does. If it writes only a part, fill the rest.",
        describeOp(*origin));
  }
  return finding;
}

} // namespace stepwell
