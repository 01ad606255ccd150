// Takes any step the rest of the way to a program.
#include "core/export/Finish.h"

#include "core/analysis/Legality.h"
#include "core/base/Text.h"
#include "core/export/CodeSteps.h"
#include "core/export/Signature.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/plan/InputSteps.h"
#include "core/plan/PassResolver.h"
#include "core/plan/Planner.h"
#include "core/protocol/Running.h"

#include <format>

namespace stepwell {
namespace {

const PassSpec poisonPass{.name = "stepwell-poison-memory"};

Error failure(std::string message) { return {std::move(message), Error::Kind::Failed}; }

template <typename Patterns> bool holdsAny(const Step &step, const Patterns &patterns) {
  return std::ranges::any_of(step.summary.kinds(), [&](const proto::Summary::OpKind &kind) {
    return matchesAny(patterns, kind.name()) ||
           matchesAny(patterns, std::string(dialectOf(kind.name())));
  });
}

/// The passes that pin dynamic inputs and choose among functions, as far as the step needs them.
Result<Pipeline> planEntry(const OpenModel &model, const Step &step) {
  const Result<Signature> signature = signatureOf(step, model.signature);
  if (!signature || signature->lowered || step.engine == xlaEngine)
    return Pipeline();
  const bool fixed =
      std::ranges::all_of(signature->inputs, &ArrayType::isFixed, &FunctionPort::type);
  if (fixed && (model.info.signatures_size() < 2 || signature->symbol == "main"))
    return Pipeline();
  Notes repeated;
  STEPWELL_TRY(passes, planInputSteps(model, repeated));
  std::erase_if(passes, [&](const Entry &entry) {
    return pinsShapes(entry) ? fixed : signature->symbol == "main";
  });
  return passes;
}

Result<Pipeline> planFor(Workspace &workspace, StepPtr &step, std::span<const std::string> stages,
                         const Cancellation &cancel) {
  proto::Preset preset;
  if (holdsOps(*step, {"vhlo"})) {
    preset.add_stages("vhlo");
    STEPWELL_TRY(reading, planStages(workspace, preset, *step->snapshot, cancel));
    STEPWELL_TRY(read, runAll(workspace, step, reading, Detail::Snapshot, cancel));
    step = read;
  }
  preset.mutable_stages()->Assign(stages.begin(), stages.end());
  STEPWELL_TRY(passes, planEntry(*workspace.model(), *step));
  STEPWELL_TRY(rest, planStages(workspace, preset, *step->snapshot, cancel));
  passes.insert(passes.end(), rest.begin(), rest.end());
  return passes;
}

std::string portOption(const FunctionPort &port) {
  std::string text = port.name + "=tensor<";
  for (const int64_t size : port.type.shape)
    text += std::format("{}x", size);
  text += port.type.element + ">";
  return text.find_first_of(" ,") == std::string::npos ? text : "{" + text + "}";
}

Status checkPort(const FunctionPort &port, bool input) {
  if (port.type.element.empty())
    return failure(std::format("Nothing says what array '{}' is. For a pointer, start from the IR "
                               "before the llvm dialect, which has its shape.",
                               port.name));
  if (!port.type.isFixed())
    return failure(std::format("The size of '{}' is known only at run time, but a program needs "
                               "fixed shapes.",
                               port.name));
  if (input && port.strided)
    return failure(std::format("The buffer '{}' is not row-major.", port.name));
  return Done{};
}

/// A function without results answers through the arguments that it writes.
Result<PassSpec> wrappingPass(const Signature &signature, bool withAllBuffers) {
  std::vector<std::string> inputs, outputs, inPlace;
  for (const FunctionPort &port : signature.inputs) {
    STEPWELL_CHECK(checkPort(port, true));
    if (withAllBuffers && port.buffer)
      inPlace.push_back(std::format("{0}{1}={1}", exposedArgument, inputs.size()));
    else if (port.written && signature.outputs.empty())
      inPlace.push_back(std::format("{{{}={}}}", port.name, inputs.size()));
    inputs.push_back(portOption(port));
  }
  for (const FunctionPort &port : signature.outputs) {
    STEPWELL_CHECK(checkPort(port, false));
    outputs.push_back(portOption(port));
  }
  PassSpec pass{.name = "stepwell-wrap-entry", .options = "function=" + signature.symbol};
  for (const auto &[name, list] :
       {std::pair("inputs", &inputs), {"outputs", &outputs}, {"in-place", &inPlace}})
    if (!list->empty())
      pass.options += std::format(" {}={}", name, join(*list, ","));
  return pass;
}

class Finisher {
public:
  Finisher(Workspace &workspace, const FinishOptions &options, const Cancellation &cancel)
      : workspace(workspace), options(options), cancel(cancel) {}

  Result<Finished> finish(const StepPtr &step) {
    if (isPlanned(*step->snapshot))
      return finishPlanned(step, step);
    const Result<Signature> own = signatureOf(*step, workspace.model()->signature);
    watchesArguments = options.watched && own && own->hasBuffers();
    if (hasLlvmTypes(*step))
      return finishAsStock(step);
    STEPWELL_TRY(buffers, toBuffers(step));
    if (options.route == FinishRoute::Stock)
      return finishAsStock(buffers);
    const Result<StepPtr> planned = plan(buffers);
    if (planned)
      return finishPlanned(*planned, *planned);
    const Result<Finished> stock = finishAsStock(buffers);
    return stock || !own || own->hasBuffers() ? stock : planned.error();
  }

private:
  Result<StepPtr> run(const StepPtr &step, const Pipeline &passes) const {
    return runAll(workspace, step, passes, Detail::Summary, cancel);
  }

  Result<StepPtr> toBuffers(StepPtr step) const {
    STEPWELL_TRY(preset, findPreset(options.route == FinishRoute::Fast ? "to-cpu" : "to-llvm"));
    std::vector<std::string> stages;
    if (step->engine == xlaEngine || holdsOps(*step, {"vhlo"}) || hasTensors(*step) ||
        holdsOps(*step, {"linalg.softmax"}))
      for (const std::string &stage : preset->stages())
        if (stage != "plain-fusion" && stage != "affine-loops" && stage != "llvm")
          stages.push_back(stage);
    const bool keepsSums = !options.widensSums && holdsOps(*step, {"linalg"});
    // Within TFLite's converter, tf and tfl ops mix. The bridge's checks would refuse the latter.
    const bool hasTflite = holdsOps(*step, {"tfl"});
    STEPWELL_TRY(passes, planFor(workspace, step, stages, cancel));
    std::erase_if(passes, [&](const Entry &entry) {
      return (keepsSums && entry.name() == "stepwell-widen-sums") ||
             (hasTflite && hasRole(entry.name(), proto::Role::VERIFIES));
    });
    STEPWELL_CHECK(aimAtProcessor(passes, options.processor));
    return run(step, passes);
  }

  Result<StepPtr> plan(const StepPtr &buffers) const {
    Pipeline passes;
    if (watchesArguments)
      passes.emplace_back(PassSpec{.name = "stepwell-expose-values", .options = "arguments"});
    if (options.watched)
      passes.emplace_back(poisonPass);
    STEPWELL_TRY(loops, runStage("any-loops", buffers, true));
    passes.emplace_back(PassSpec{.name = std::string(planPass)});
    return run(loops, passes);
  }

  /// Whatever the stage takes, and without the pass that plans memory.
  Result<StepPtr> runStage(std::string_view name, const StepPtr &step, bool barePointers) const {
    STEPWELL_TRY(stage, findStage(name));
    Pipeline passes;
    for (const proto::PresetStep &each : stage->steps()) {
      STEPWELL_TRY(parsed, parsePipeline(each.pass()));
      PassSpec &pass = parsed.passes.front();
      if (!barePointers && pass.name == "convert-func-to-llvm")
        pass.options.clear();
      if (pass.name != planPass && (each.only_with().empty() || holdsAny(*step, each.only_with())))
        passes.emplace_back(pass);
    }
    STEPWELL_TRY(resolved, resolvePasses(workspace, passes, cancel));
    return run(step, resolved);
  }

  Result<StepPtr> toLlvm(StepPtr step, bool barePointers) const {
    for (const std::string_view stage : {"any-loops", "llvm"})
      if (!opsOutsideLlvm(*step).empty()) {
        STEPWELL_TRY(lower, runStage(stage, step, barePointers));
        step = lower;
      }
    std::vector<std::string> left = opsOutsideLlvm(*step);
    if (left.empty())
      return step;
    std::ranges::stable_partition(left, [](const auto &op) { return dialectOf(op) != "builtin"; });
    return failure(std::format("Stepwell has no lowering to CPU code for {}.", listed(left, 4)));
  }

  Result<Finished> finishPlanned(const StepPtr &step, const StepPtr &planned) const {
    STEPWELL_TRY(lowered, toLlvm(step, true));
    STEPWELL_TRY(code, options.watched ? run(lowered, {poisonPass}) : lowered);
    return Finished{code, planned};
  }

  Result<Finished> finishAsStock(const StepPtr &buffers) const {
    STEPWELL_CHECK(workspace.fetchSnapshots(buffers, cancel));
    STEPWELL_TRY(signature, signatureOf(*buffers, workspace.model()->signature));
    STEPWELL_TRY(wrapping, wrappingPass(signature, watchesArguments));
    STEPWELL_TRY(lowered, toLlvm(buffers, false));
    STEPWELL_TRY(wrapped, run(lowered, {wrapping}));
    return finishPlanned(wrapped, wrapped);
  }

  Workspace &workspace;
  const FinishOptions &options;
  const Cancellation &cancel;
  bool watchesArguments = false;
};

} // namespace

bool holdsOps(const Step &step, std::initializer_list<std::string> patterns) {
  return holdsAny(step, patterns);
}

std::vector<std::string> opsOutsideLlvm(const Step &step) {
  std::vector<std::string> names;
  for (const proto::Summary::OpKind &kind : step.summary.kinds())
    if (dialectOf(kind.name()) != "llvm")
      names.push_back(kind.name());
  return names;
}

bool hasTensors(const Step &step) {
  return std::ranges::any_of(step.summary.kinds(), &proto::Summary::OpKind::on_tensors);
}

bool hasLlvmTypes(const Step &step) {
  // Our own lowerings leave such casts between tensors too.
  return holdsOps(step, {"llvm.return", "llvm.ret"}) ||
         (holdsOps(step, {"builtin.unrealized_conversion_cast"}) && !hasTensors(step));
}

Result<StepPtr> runAll(Workspace &workspace, const StepPtr &step, const Pipeline &passes,
                       Detail detail, const Cancellation &cancel) {
  STEPWELL_TRY(steps, workspace.run(step, passes, cancel, {}, detail));
  const StepPtr &last = steps.empty() ? step : steps.back().step;
  if (last->succeeded())
    return last;
  return failure(std::format("On the way to a program, {} {}: {}", last->pass.name,
                             toText(last->status), leading(firstError(*last), 300)));
}

Result<StepPtr> withoutSchedule(Workspace &workspace, const StepPtr &step,
                                const Cancellation &cancel) {
  if (!holdsOps(*step, {std::string(scheduleDialect)}))
    return step;
  return runAll(workspace, step, {PassSpec{.name = "stepwell-erase-schedule"}}, Detail::Snapshot,
                cancel);
}

Result<StepPtr> runStages(Workspace &workspace, StepPtr step, std::span<const std::string> stages,
                          Detail detail, const Cancellation &cancel) {
  STEPWELL_TRY(passes, planFor(workspace, step, stages, cancel));
  return runAll(workspace, step, passes, detail, cancel);
}

Result<Finished> finishLowering(Workspace &workspace, StepPtr step, const FinishOptions &options,
                                const Cancellation &cancel) {
  if (step->pass.name == translationPass)
    step = step->parent;
  if (step->summary.text_only())
    return failure("No engine can read its IR.");
  STEPWELL_TRY(payload, withoutSchedule(workspace, step, cancel));
  STEPWELL_CHECK(workspace.fetchSnapshots(payload, cancel));
  return Finisher(workspace, options, cancel).finish(payload);
}

} // namespace stepwell
