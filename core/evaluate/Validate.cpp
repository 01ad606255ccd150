// Compiles a step, runs the program once, and compares its outputs with a reference.
#include "core/evaluate/Validate.h"

#include "core/analysis/OpFamilies.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/evaluate/Npy.h"
#include "core/evaluate/Process.h"
#include "core/evaluate/QuantizedOutputs.h"
#include "core/evaluate/RandomInputs.h"
#include "core/evaluate/References.h"
#include "core/ir/Ops.h"

#include <format>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr size_t plottedPoints = 2000;

Tolerance toleranceFor(const ElementType &type, bool quantized, const ValidateOptions &options) {
  Tolerance usual;
  if (!type.whole())
    usual.relative = type.bytes == 2 ? 2e-2 : 1e-4;
  else if (quantized)
    usual.absolute = 1;
  return {options.relativeTolerance.value_or(usual.relative),
          options.absoluteTolerance.value_or(usual.absolute)};
}

template <typename Report> Report &describe(Report *report, const proto::Array &array) {
  report->set_name(array.name());
  report->set_type(array.type());
  *report->mutable_shape() = array.shape();
  return *report;
}

Status checkFits(const GivenArray &given, const proto::Array &input) {
  if (describeArray(given.array) == describeArray(input))
    return Done{};
  Error misfit{std::format("{} is {}, and the input '{}' is {}.", given.source,
                           describeArray(given.array), input.name(), describeArray(input))};
  if (given.array.type() != input.type())
    misfit.message += " Convert it with astype.";
  else
    misfit.remedies = {{"Reshape it, or choose the input's dynamic sizes", Setting::Input}};
  return misfit;
}

/// The program takes state by position, so it can be left out only from the end.
Result<std::vector<proto::Array>> makeInputs(const std::vector<Port> &ports, const StepPtr &step,
                                             const ValidateOptions &options,
                                             proto::ValidationReport &report, Notes &notes,
                                             const Limits &limits) {
  STEPWELL_TRY(given, readGiven(options.data, ports, PortRole::Input, notes, limits));
  std::vector<proto::Array> inputs;
  for (uint32_t i = 0; i < ports.size(); ++i) {
    proto::Array input = ports[i].array;
    proto::InputReport &row = describe(report.add_inputs(), input);
    if (auto &own = given[i]) {
      STEPWELL_CHECK(checkFits(*own, input));
      row.set_source(own->source);
      input = std::move(own->array);
    } else if (ports[i].state) {
      row.set_source("the model's initial state");
      continue;
    } else {
      const ValueRange range = rangeFor(input, step, {options.least, options.most});
      STEPWELL_CHECK(fillRandomly(input, range, options.seed, i, limits));
      row.set_source(std::format("random {}from {} to {}, seed {}",
                                 range.whole ? "whole numbers " : "", range.least, range.most,
                                 options.seed));
      if (!options.expected.empty())
        notes.push_back({std::format("'{}' is random, which the expected outputs may not be for.",
                                     input.name()),
                         {{"Give it", Setting::Data}}});
    }
    if (inputs.size() < i)
      return Error{std::format("'{}' follows the state '{}', so that needs a value too.",
                               input.name(), ports[inputs.size()].array.name())};
    inputs.push_back(std::move(input));
  }
  return inputs;
}

Result<std::vector<proto::Array>> runProgram(const std::string &program, const fs::path &folder,
                                             const std::vector<proto::Array> &inputs,
                                             const std::vector<Port> &ports, const Limits &limits,
                                             const Cancellation &cancel) {
  std::vector<std::string> words{"-o", folder / "results"};
  for (size_t i = 0; i < inputs.size(); ++i) {
    words.push_back(folder / std::format("in{}.npy", i));
    STEPWELL_CHECK(writeArray(words.back(), inputs[i]));
  }
  STEPWELL_CHECK(runCompiled(program, words, limits, cancel));
  std::vector<proto::Array> outputs;
  for (const Port &port : ports) {
    STEPWELL_TRY(arrays,
                 readArrays(folder / "results" / std::format("{}.npy", outputs.size()), limits));
    outputs.emplace_back(std::move(arrays.front())).set_name(port.array.name());
  }
  return outputs;
}

bool drawsRandomNumbers(const proto::Snapshot &model) {
  for (uint32_t op = 0; op < opCount(model); ++op)
    if (const OpFamily *family = familyOf(model, op);
        family && std::string_view(family->kind) == "randomness" &&
        dialectOf(opName(model, op)) == "tf")
      return true;
  return false;
}

void giveVerdict(proto::ValidationReport &report) {
  size_t compared = 0;
  std::vector<std::string> differing;
  for (const proto::OutputReport &output : report.outputs()) {
    compared += output.has_agreement() ? 1 : 0;
    if (output.has_agreement() && !output.agreement().ok())
      differing.push_back(output.name());
  }
  report.set_ok(compared > 0 && differing.empty());
  report.set_verdict(compared == 0 ? "unchecked" : report.ok() ? "pass" : "fail");
  const size_t rest = report.outputs_size() - compared;
  if (compared == 0)
    report.set_summary(
        "The program ran, and is unchecked: with no reference, nothing was compared.");
  else if (report.ok())
    report.set_summary(
        std::format("The program agrees with {}{}.", report.reference(),
                    rest > 0 ? ". There is no reference for " + counted(rest, "output") : ""));
  else
    report.set_summary(
        std::format("The program differs from {} in: {}.", report.reference(), listed(differing)));
}

} // namespace

Result<Validation> validate(Workspace &workspace, const StepPtr &step,
                            const ValidateOptions &options, const Cancellation &cancel) {
  const auto model = workspace.model();
  const Limits &limits = workspace.limits();
  Validation validation;
  proto::ValidationReport &report = validation.report;
  Notes &notes = validation.notes;
  STEPWELL_TRY(ports, portsOf(*step->snapshot));
  STEPWELL_TRY(inputs, makeInputs(ports.inputs, step, options, report, notes, limits));
  STEPWELL_TRY(expected,
               readGiven(options.expected, ports.outputs, PortRole::Output, notes, limits));

  STEPWELL_TRY(scratch, ScratchFolder::temporary());
  STEPWELL_TRY(program, compileInto(scratch.path(), workspace, step, cancel));
  STEPWELL_TRY(outputs, runProgram(program, scratch.path(), inputs, ports.outputs, limits, cancel));
  STEPWELL_TRY(reference, options.expected.empty()
                              ? runReference({*model, limits, inputs, ports.outputs, options.python,
                                              scratch.path()},
                                             cancel)
                              : (Reference{"the expected outputs", std::move(expected), {}}));
  reference.outputs.resize(outputs.size());

  report.set_reference(reference.name);
  const std::set<std::string> quantized = quantizedOutputs(step);
  for (size_t i = 0; i < outputs.size(); ++i) {
    proto::OutputReport &row = describe(report.add_outputs(), outputs[i]);
    std::vector<ErrorPoint> &errors = validation.errors.emplace_back();
    if (const auto &wanted = reference.outputs[i]) {
      const Tolerance tolerance =
          toleranceFor(typeOf(outputs[i]), quantized.contains(outputs[i].name()), options);
      *row.mutable_agreement() = compareArrays(outputs[i], wanted->array, tolerance);
      errors = sampleErrors(outputs[i], wanted->array, tolerance, plottedPoints);
    }
  }
  notes.insert(notes.end(), reference.notes.begin(), reference.notes.end());
  giveVerdict(report);
  if (!report.ok() && !reference.name.empty() && drawsRandomNumbers(*model->root->snapshot))
    notes.push_back({"The model draws random numbers. The program has XLA's generators, which give "
                     "other numbers than TensorFlow's own for the same seed.",
                     {{"Give the outputs of tf.function(jit_compile=True)", Setting::Expect}}});
  return validation;
}

} // namespace stepwell
