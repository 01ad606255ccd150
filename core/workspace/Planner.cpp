// Turns what the user asks for, a preset or a text, into a pipeline for the open model.
#include "core/workspace/Planner.h"

#include "core/base/Text.h"
#include "core/import/Choices.h"
#include "core/import/InputSpec.h"
#include "core/workspace/DumpPlans.h"
#include "core/workspace/PassResolver.h"
#include "core/workspace/PipelineText.h"
#include "core/workspace/PresetFile.h"
#include "core/workspace/Presets.h"
#include "core/workspace/Retired.h"
#include "core/workspace/Routing.h"
#include "core/workspace/SideEffects.h"
#include "core/workspace/XlaPasses.h"

#include <format>

namespace stepwell {
namespace {

constexpr const char *entryStage = "Inputs";

/// The model's shape with the sizes that the user gave, for it or for a dimension of the same name.
proto::TensorInfo withGivenShape(proto::TensorInfo input, const OpenModel &model) {
  const proto::ImportOptions options = withSharedSizes(model.info, model.options);
  const proto::TensorInfo *given = findInput(options, input.name());
  if (!given || !given->ranked())
    return input;
  if (!input.ranked())
    *input.mutable_shape() = given->shape();
  input.set_ranked(true);
  for (int i = 0; i < input.shape_size(); ++i)
    input.set_shape(i, std::max(input.shape(i), given->shape(i)));
  return input;
}

/// The sentences that ask for the shape of an input without a rank.
Error askForShape(const std::string &input, const proto::ModelInfo &info) {
  const std::string lack =
      std::format("The model does not say what shape its input '{}' has.", input);
  for (const proto::Signature &signature : info.signatures())
    for (const proto::TensorInfo &own : signature.inputs())
      if (own.name() == input && !own.proposed_shape().empty())
        return {std::format("{0} Its layers suggest {2}. Give that or another: --input {1}={2}.",
                            lack, input, proposalText(own))};
  return {std::format("{0} Give one, as in --input {1}=1x8 or --input {1}=scalar.", lack, input)};
}

Status closeShape(const proto::ModelInfo &info, proto::TensorInfo &input,
                  std::vector<std::string> &notes) {
  // No shape would make strings or handles compile, and the blockers will say so.
  for (const char *opaque : {"string", "resource", "variant"})
    if (input.type().starts_with(opaque))
      return Done{};
  const std::string open = shapeText(input);
  if (!input.ranked())
    return askForShape(input.name(), info);
  bool openBatch = input.shape_size() > 0 && input.shape(0) < 0;
  if (openBatch)
    input.set_shape(0, 1);
  if (std::ranges::count(input.shape(), -1) > 0)
    return Error{std::format("The input '{0}' has the open shape {1}. Give its sizes: --input "
                             "{0}={2}, with a number for each ?.",
                             input.name(), open, shapeText(input))};
  if (openBatch)
    notes.push_back(std::format("The open batch dimension of '{0}' is set to 1. Choose another "
                                "with --input {0}={1}.",
                                input.name(), shapeText(input)));
  return Done{};
}

/// The option that names the entry function, where the module has several.
std::string functionOption(const OpenModel &model) {
  // A SavedModel is imported one signature at a time.
  bool several = model.file.format() != proto::SAVED_MODEL && model.info.signatures_size() > 1;
  return several && !model.signature.empty() ? "function=" + model.signature : "";
}

Pipeline pinStep(const OpenModel &model, const std::vector<proto::TensorInfo> &shapes) {
  std::vector<std::string> pins;
  for (size_t i = 0; i < shapes.size(); ++i)
    if (shapeText(shapes[i]) != shapeText(model.inputs[i])) {
      std::string pin = shapes[i].name() + "=" + shapeText(shapes[i]);
      pins.push_back(pin.find_first_of(" ,") == std::string::npos ? pin : "{" + pin + "}");
    }
  if (pins.empty())
    return {};
  return {
      {.name = "stepwell-pin-shapes",
       .options = std::string(trimmed("inputs=" + join(pins, ",") + " " + functionOption(model))),
       .stage = entryStage,
       .why = "Gives the inputs fixed sizes. It comes first, because shape inference derives "
              "every other shape from these, and compiled code plans its memory by them."}};
}

Result<Pipeline> entrySteps(const OpenModel &model, std::vector<std::string> &notes) {
  std::vector<proto::TensorInfo> shapes;
  for (const proto::TensorInfo &input : model.inputs) {
    proto::TensorInfo &shape = shapes.emplace_back(withGivenShape(input, model));
    // A TFLite file does not tell a scalar from a tensor without a rank, and runs both as scalars.
    if (model.file.format() == proto::TFLITE)
      shape.set_ranked(true);
    STEPWELL_CHECK(closeShape(model.info, shape, notes));
  }
  Pipeline steps = pinStep(model, shapes);
  if (std::string function = functionOption(model); !function.empty())
    steps.push_back({.name = "stepwell-prepare-entry",
                     .options = function,
                     .stage = entryStage,
                     .why = "Makes the chosen function the entry point, since the module has "
                            "several."});
  return steps;
}

/// Ops, dialects, and the names of the module's own attributes.
std::set<std::string> featuresOf(const proto::Snapshot &snapshot) {
  std::set<std::string> features = opsAndDialects(snapshot);
  // TFLite's importer borrows an op of the tf dialect for If.
  if (features.contains("tfl") && std::ranges::none_of(features, [](const std::string &name) {
        return name.starts_with("tf.") && name != "tf.If";
      }))
    features.erase("tf");
  // An HLO instruction becomes the StableHLO op of its name.
  for (std::string name : std::set(features))
    if (name.starts_with("hlo.")) {
      std::ranges::replace(name, '-', '_');
      features.insert("stable" + name);
    }
  const auto &attributes = snapshot.ops(0).attributes();
  for (int i = 0; i < attributes.size(); i += 2)
    features.insert(snapshot.strings(static_cast<int>(attributes[i])));
  return features;
}

/// Where the steps on the entry function go: first, unless it has yet to come out of VHLO.
Pipeline::iterator entryPlace(Pipeline &passes) {
  return std::ranges::find_if(passes, [](const PassSpec &pass) {
    return !pass.name.starts_with("vhlo-") && pass.name != "stablehlo-deserialize";
  });
}

/// Puts the step that pins the shapes given on opening in front.
Result<Plan> withGivenShapes(Workspace &workspace, Result<Plan> plan, const Cancellation &cancel) {
  STEPWELL_TRY(pins, planGivenShapes(workspace, cancel));
  if (plan)
    plan->pipeline.insert(entryPlace(plan->pipeline), pins.begin(), pins.end());
  return plan;
}

/// Nobody typed a reproducer's pipeline, so its retired passes are replaced and not refused.
Result<Plan> planStored(Workspace &workspace, const StoredPipeline &stored,
                        const Cancellation &cancel) {
  STEPWELL_TRY(parsed, parsePipeline(stored.pipeline));
  STEPWELL_TRY(catalogue, workspace.catalogue(cancel));
  const Modernized modern = modernize(*catalogue, parsed.passes);
  STEPWELL_TRY(resolved,
               resolvePasses(workspace, modern.complete ? modern.pipeline : parsed.passes, cancel));
  STEPWELL_TRY(target, stored.target.empty() ? impliedTarget(resolved) : findTarget(stored.target));
  Plan plan{
      std::move(resolved), target, {"The file is a reproducer, so its own pipeline is used."}};
  plan.notes.insert(plan.notes.end(), modern.changes.begin(), modern.changes.end());
  return plan;
}

/// A pipeline that came in a file has not been read by whoever runs it.
Result<Plan> checkedAsUnread(Result<Plan> plan) {
  for (const PassSpec &pass : plan ? plan->pipeline : Pipeline())
    if (mayTouchFiles(pass))
      return Error{std::format("The file's pipeline has {}, which may read or write files. If you "
                               "trust it, give it yourself: --pipeline {}",
                               toText(pass), shellQuoted(toText(plan->pipeline)))};
  return plan;
}

/// Whether a step that pins shapes names only inputs of this model.
bool pinsOwnInputs(const PassSpec &pin, const OpenModel &model) {
  for (const auto &[option, value] : splitOptions(pin.options))
    for (std::string input : option == "inputs" ? split(value, ',') : std::vector<std::string>{}) {
      std::erase(input, '{');
      if (std::ranges::count(model.inputs, input.substr(0, input.rfind('=')),
                             &proto::TensorInfo::name) == 0)
        return false;
    }
  return true;
}

/// The file's own shapes hold, unless the user gives some or they are another model's.
Result<Plan> planPresetFile(Workspace &workspace, const std::string &path,
                            const Cancellation &cancel) {
  STEPWELL_TRY(plan, readPresetFile(path));
  const OpenModel &model = *workspace.model();
  Pipeline &passes = plan.pipeline;
  const auto first = entryPlace(passes);
  const bool pins = first != passes.end() && first->name == "stepwell-pin-shapes";
  if (pins && (!model.options.inputs().empty() || !pinsOwnInputs(*first, model))) {
    STEPWELL_TRY(entry, entrySteps(model, plan.notes));
    passes.insert(passes.erase(first), entry.begin(), entry.end());
  }
  STEPWELL_TRY(resolved, resolvePasses(workspace, passes, cancel));
  passes = std::move(resolved);
  return pins ? plan : withGivenShapes(workspace, plan, cancel);
}

} // namespace

Result<Pipeline> planStages(Workspace &workspace, const proto::Preset &preset,
                            const proto::Snapshot &from, const Cancellation &cancel) {
  Pipeline passes;
  std::set<std::string> features = featuresOf(from);
  auto anyPresent = [&](const auto &names) {
    return std::ranges::any_of(features, [&](const auto &f) { return matchesAny(names, f); });
  };
  for (const std::string &name : preset.stages()) {
    STEPWELL_TRY(stage, findStage(name));
    if (!anyPresent(stage->takes()))
      continue;
    for (const proto::PresetStep &step : stage->steps()) {
      if (!step.only_with().empty() && !anyPresent(step.only_with()))
        continue;
      STEPWELL_TRY(parsed, parsePipeline(step.pass()));
      for (PassSpec &pass : parsed.passes) {
        pass.stage = stage->title();
        pass.why = step.why();
        passes.push_back(std::move(pass));
      }
    }
    features.insert(stage->gives().begin(), stage->gives().end());
  }
  return resolvePasses(workspace, passes, cancel);
}

Result<Plan> planPreset(Workspace &workspace, const proto::Preset &preset, const StepPtr &from,
                        const Cancellation &cancel) {
  STEPWELL_TRY(target, findTarget(preset.target()));
  Plan plan{.target = target};
  // TFLite's interpreter sizes tensors as it runs, so the converter leaves open shapes open.
  STEPWELL_TRY(entry, from->parent       ? Pipeline{}
                      : isTflite(target) ? planGivenShapes(workspace, cancel)
                                         : entrySteps(*workspace.model(), plan.notes));
  STEPWELL_TRY(stages, planStages(workspace, preset, *from->snapshot, cancel));
  if (!stages.empty())
    STEPWELL_CHECK(requireConvertible(workspace, from, cancel));
  stages.insert(entryPlace(stages), entry.begin(), entry.end());
  STEPWELL_TRY(expanded, expandXlaPasses(workspace, from, std::move(stages), cancel));
  plan.pipeline = std::move(expanded);
  return plan;
}

Pipeline planGuessedShapes(const OpenModel &model, int size) {
  std::vector<proto::TensorInfo> shapes;
  for (const proto::TensorInfo &input : model.inputs) {
    proto::TensorInfo &shape = shapes.emplace_back(withGivenShape(input, model));
    shape.set_ranked(true);
    for (int i = 0; i < shape.shape_size(); ++i)
      if (shape.shape(i) < 0)
        shape.set_shape(i, i == 0 ? 1 : size);
  }
  return pinStep(model, shapes);
}

Result<Plan> planText(Workspace &workspace, std::string_view text, const Cancellation &cancel) {
  STEPWELL_TRY(parsed, parsePipeline(text));
  STEPWELL_TRY(resolved, resolvePasses(workspace, parsed.passes, cancel));
  Plan plan{.pipeline = std::move(resolved)};
  plan.target = impliedTarget(plan.pipeline);
  if (!parsed.ignored.empty())
    plan.notes.push_back("These flags are not passes, and are left out: " +
                         join(parsed.ignored, " "));
  return plan;
}

Result<Pipeline> planGivenShapes(Workspace &workspace, const Cancellation &cancel) {
  const OpenModel &model = *workspace.model();
  std::vector<proto::TensorInfo> shapes;
  shapes.reserve(model.inputs.size());
  for (const proto::TensorInfo &input : model.inputs)
    shapes.push_back(withGivenShape(input, model));
  return resolvePasses(workspace, pinStep(model, shapes), cancel);
}

Result<Plan> planRequest(Workspace &workspace, const PlanRequest &request,
                         const Cancellation &cancel) {
  if (request.pipeline && !request.preset.empty())
    return Error{"Give --preset or --pipeline, not both."};
  if (!request.pipeline && request.preset.empty() && request.target.empty()) {
    if (const OpenDump *dump = asDump(*workspace.model()))
      return Plan{.pipeline = entriesOf(*dump)};
    // Optimized HLO is opened to be read.
    if (const Status fit = requireConvertible(workspace, workspace.model()->root, cancel);
        !fit && fit.error().kind == Error::Kind::BadInput)
      return Plan{.notes = {fit.error().message}};
  }
  STEPWELL_TRY(target, findTarget(request.target.empty() ? "llvm" : request.target));
  Result<Plan> plan = Error{};
  if (request.pipeline) {
    plan = withGivenShapes(workspace, planText(workspace, *request.pipeline, cancel), cancel);
  } else if (const auto &stored = workspace.model()->stored; stored && request.preset.empty()) {
    plan =
        withGivenShapes(workspace, checkedAsUnread(planStored(workspace, *stored, cancel)), cancel);
  } else if (namesPresetFile(request.preset)) {
    plan = checkedAsUnread(planPresetFile(workspace, request.preset, cancel));
  } else {
    STEPWELL_TRY(preset, request.preset.empty() ? presetFor(*target) : findPreset(request.preset));
    plan = planPreset(workspace, *preset, workspace.model()->root, cancel);
  }
  if (plan && !request.target.empty())
    plan->target = target;
  return plan;
}

} // namespace stepwell
