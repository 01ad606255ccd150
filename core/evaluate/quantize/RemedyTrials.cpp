// Tries the remedies for a TFLite file that a runtime refuses, by converting its source with each.
#include "core/evaluate/quantize/RemedyTrials.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/evaluate/Finding.h"
#include "core/evaluate/quantize/Samples.h"
#include "core/export/Export.h"
#include "core/formats/InputSpec.h"
#include "core/formats/tflite/Runtimes.h"
#include "core/formats/tflite/TfliteFile.h"
#include "core/plan/Planner.h"

#include <format>

namespace stepwell {
namespace {

using proto::Quantizing;

/// One for each distinct way of converting that a refused operator's remedies name.
std::vector<proto::TfliteRemedy> remediesToTry(const proto::TfliteReport &report) {
  std::vector<proto::TfliteRemedy> remedies;
  auto settingsOf = [](const proto::TfliteRemedy &remedy) {
    return std::pair(remedy.quantizing().scheme(), remedy.quantizing().per_channel());
  };
  for (const proto::TfliteOperator &op : report.operators())
    for (const proto::TfliteRemedy &remedy : op.remedies())
      if (!op.refusal().empty() && remedy.has_quantizing() &&
          std::ranges::count(remedies, settingsOf(remedy), settingsOf) == 0)
        remedies.push_back(remedy);
  return remedies;
}

void addFlags(const Quantizing &how, proto::TfliteTrial &trial) {
  auto add = [&](bool isUsual, const char *flag, const std::string &value) {
    if (isUsual)
      return;
    trial.add_args(flag);
    trial.add_args(value);
  };
  add(false, "--quantize", Quantizing::Scheme_Name(how.scheme()));
  add(how.io() == Quantizing::float32, "--quantize-io", Quantizing::Io_Name(how.io()));
  add(how.per_channel() == Quantizing::all, "--per-channel",
      Quantizing::PerChannel_Name(how.per_channel()));
}

class RemedyTrials {
public:
  RemedyTrials(Workspace &workspace, const Plan &conversion, const ValidateOptions &samples,
               const Cancellation &cancel)
      : workspace(workspace), conversion(conversion), samples(samples), cancel(cancel) {}

  /// An error means that the remedy does not convert.
  Status checkFile(const std::string &runtime, proto::TfliteTrial &trial) {
    STEPWELL_TRY(step, convert(trial.quantizing()));
    STEPWELL_TRY(scratch, ScratchFolder::temporary());
    const std::string path = scratch.path() / "trial.tflite";
    OutputFiles outputs;
    STEPWELL_CHECK(exportTflite(workspace, step, path, outputs, cancel));
    STEPWELL_CHECK(outputs.commit());
    STEPWELL_TRY(file, readTflite(path));
    std::error_code ignored;
    trial.set_bytes(std::filesystem::file_size(path, ignored));
    const proto::TfliteReport checked = checkRuntime(file.report, runtime);
    std::vector<std::string> refused;
    for (const proto::TfliteOperator &op : checked.operators())
      addOnce(refused,
              op.refusal().empty() ? "" : std::format("{} version {}", op.op(), op.version()));
    trial.set_ok(checked.ok());
    trial.set_verdict(
        checked.ok() ? std::format("{} has every operator of that file.", runtimeTitle(runtime))
                     : std::format("{} still refuses {}.", runtimeTitle(runtime), listed(refused)));
    return Done{};
  }

  Status measureError(proto::TfliteTrial &trial) {
    // Integer inputs and outputs only move the first and the last conversion out of the file.
    Quantizing how = trial.quantizing();
    how.set_io(Quantizing::float32);
    STEPWELL_TRY(quantized, convert(how));
    STEPWELL_TRY(exact, convert({}));
    STEPWELL_TRY(found, findSamples(workspace, unquantized(conversion.pipeline), samples, cancel));
    for (const Note &note : found.notes)
      trial.add_notes(note.text);
    Evaluator evaluator(workspace, *quantized, samples.python, cancel);
    STEPWELL_TRY(before, valuesOf(evaluator, exact, found.first));
    STEPWELL_TRY(after, valuesOf(evaluator, quantized, found.first));
    const Tolerances tolerances(samples, {});
    Finding loss;
    explainLoss(ValuePairs(before, after, tolerances), loss);
    trial.mutable_layers()->Assign(loss.layers.begin(), loss.layers.end());

    const Evaluation wanted = evaluator.evaluate(exact, found.first);
    const Evaluation got = evaluator.evaluate(quantized, found.first);
    if (!wanted.ran() || !got.ran())
      return wanted.ran() ? got.reason : wanted.reason;
    for (size_t i = 0; i < std::min(got.outputs.size(), wanted.outputs.size()); ++i) {
      const proto::Agreement agreement =
          compareArrays(got.outputs[i].array, wanted.outputs[i].array, {});
      proto::LayerError &row = *trial.add_outputs();
      row.set_layer(wanted.outputs[i].array.name());
      row.set_relative_l2(agreement.relative_l2());
      row.set_max_error(agreement.max_error());
      row.set_reason(agreement.problem());
    }
    return Done{};
  }

private:
  Result<StepPtr> convert(const Quantizing &how) {
    STEPWELL_TRY(plan, planQuantizing(workspace, conversion, how, samples, cancel));
    const StepPtr root = workspace.model()->root;
    STEPWELL_TRY(steps, workspace.run(root, plan.pipeline, cancel));
    const StepPtr last = steps.empty() ? root : steps.back().step;
    if (last->succeeded())
      return last;
    const std::string said = firstError(*last);
    return Error{
        std::format("The step {} fails{}", last->pass.name, said.empty() ? "." : ": " + said)};
  }

  Workspace &workspace;
  const Plan &conversion;
  const ValidateOptions &samples;
  const Cancellation &cancel;
};

/// The sizes that the file has fixed for inputs that its source leaves dynamic.
proto::ImportOptions sizesOf(const OpenModel &file, const proto::TfliteReport &report,
                             const OpenModel &source) {
  proto::ImportOptions sizes;
  for (proto::TensorInfo input : file.inputs) {
    const auto tensor =
        std::ranges::find(report.tensors(), input.name(), &proto::TfliteTensor::name);
    const std::string key =
        tensor == report.tensors().end() || tensor->key().empty() ? input.name() : tensor->key();
    for (const proto::TensorInfo &own : source.inputs)
      if (withoutFirstPort(own.name()) == withoutFirstPort(key) &&
          shapeText(own) != shapeText(input)) {
        input.set_name(own.name());
        input.clear_type();
        *sizes.add_inputs() = input;
      }
  }
  return sizes;
}

} // namespace

bool hasRemediesToTry(const proto::TfliteReport &report) { return !remediesToTry(report).empty(); }

Status tryRemedies(Workspace &workspace, const Plan &conversion, Quantizing::Io io,
                   const ValidateOptions &samples, proto::TfliteReport &report,
                   const Cancellation &cancel) {
  RemedyTrials trials(workspace, conversion, samples, cancel);
  for (const proto::TfliteRemedy &remedy : remediesToTry(report)) {
    proto::TfliteTrial &trial = *report.add_trials();
    trial.set_title(remedy.title());
    Quantizing &how = *trial.mutable_quantizing() = remedy.quantizing();
    how.set_io(calibrates(how.scheme()) ? io : Quantizing::float32);
    addFlags(how, trial);
    if (const Status converted = trials.checkFile(report.runtime(), trial); !converted)
      trial.set_verdict("It could not be tried. " + converted.error().message);
    if (trial.ok() && how.scheme() != Quantizing::none)
      if (const Status measured = trials.measureError(trial); !measured)
        trial.add_notes("Its error is not known. " + measured.error().message);
    if (cancel.cancelled())
      return cancelledError();
  }
  return Done{};
}

Status tryRemediesOnSource(const Workspace &converted, const ValidateOptions &samples,
                           proto::TfliteReport &report, const Cancellation &cancel) {
  const OpenModel &file = *converted.model();
  Workspace workspace(converted.environment());
  auto open = [&](const proto::ImportOptions &options) -> Status {
    const auto opened = workspace.open(samples.against, options, cancel);
    return opened ? Status(Done{})
                  : prefixed(samples.against + " cannot serve as the source. ", opened.error());
  };
  STEPWELL_CHECK(open({}));
  if (const proto::ImportOptions sizes = sizesOf(file, report, *workspace.model());
      !sizes.inputs().empty())
    STEPWELL_CHECK(open(sizes));
  STEPWELL_TRY(conversion, planRequest(workspace, {.target = "tflite"}, cancel));
  // Data that does not fit is the user's to mend, and says nothing of a remedy.
  if (!samples.data.empty())
    STEPWELL_CHECK(findSamples(workspace, conversion.pipeline, samples, cancel));
  const bool integers = std::ranges::any_of(
      report.tensors(), [](const proto::TfliteTensor &tensor) { return tensor.scale() != 0; });
  const bool isUnsigned = std::ranges::any_of(file.inputs, [](const proto::TensorInfo &input) {
    return input.type().find("u8") != std::string::npos || input.type() == "ui8";
  });
  const Quantizing::Io io = !integers    ? Quantizing::float32
                            : isUnsigned ? Quantizing::uint8
                                         : Quantizing::integer;
  return tryRemedies(workspace, conversion, io, samples, report, cancel);
}

} // namespace stepwell
