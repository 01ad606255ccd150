// What each op of a step computes on the inputs of a validation.
#include "core/evaluate/OpFigures.h"

#include "core/evaluate/Inputs.h"
#include "core/evaluate/ValuePairs.h"

#include <cmath>

namespace stepwell {
namespace {

OpFigure figureOf(const proto::Array &array) {
  OpFigure figure{describeArray(array), summarize(array.data(), array.type()), 0, {}};
  if (figure.summary.nonFinite > 0)
    figure.nans = std::ranges::count_if(numbersOf(array), [](Number x) { return std::isnan(x); });
  return figure;
}

OpFigure::Difference differenceOf(const proto::Array &got, const proto::Array &wanted,
                                  Tolerance tolerance) {
  const proto::Agreement agreement = compareArrays(got, wanted, tolerance);
  const size_t mismatches = findMismatches(got, wanted, tolerance).count;
  return {mismatches > agreement.mismatches() ? INFINITY : agreement.relative_l2(),
          agreement.max_error(), mismatches};
}

} // namespace

Result<OpFigures> measureOps(Workspace &workspace, const StepPtr &step,
                             const ValidateOptions &options, const Cancellation &cancel) {
  STEPWELL_CHECK(workspace.catalogue(cancel));
  const std::unique_ptr<Workspace> sandbox = workspace.sandbox();
  Evaluator evaluator(*sandbox, *step, options.python, cancel);
  const StepPtr root = workspace.model()->root;
  const Result<Ports> first = evaluator.portsOf(root);
  STEPWELL_TRY(ports, first ? first : evaluator.portsOf(step));
  STEPWELL_TRY(inputs, makeInputs(ports.inputs, step, options, workspace.limits()));
  STEPWELL_TRY(after, valuesOf(evaluator, step, inputs.given));
  const Result<StepValues> before =
      step == root ? Error() : valuesOf(evaluator, root, inputs.given);
  if (cancel.cancelled())
    return cancelledError();
  const Tolerances tolerances(options, {});
  std::optional<ValuePairs> pairs;
  if (before)
    pairs.emplace(*before, after, tolerances);
  OpFigures figures;
  auto error = [](const OpFigure &figure) {
    return figure.difference ? figure.difference->relativeL2 : -1;
  };
  for (size_t i = 0; i < after.values.size(); ++i) {
    const OpValue &value = after.values[i];
    if (value.op == noIndex)
      continue;
    OpFigure figure = figureOf(value.array);
    if (const OpValue *counterpart = pairs ? pairs->counterpartOf(i) : nullptr)
      figure.difference = differenceOf(value.array, counterpart->array, pairs->toleranceFor(value));
    if (const auto known = figures.find(value.op);
        known == figures.end() || error(figure) >= error(known->second))
      figures[value.op] = std::move(figure);
  }
  return figures;
}

} // namespace stepwell
