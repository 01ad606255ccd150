// One open model, its engines, and the tree of every step that was run on it.
#include "core/workspace/Workspace.h"

#include "core/analysis/Ops.h"
#include "core/import/Choices.h"
#include "core/tflite/TfliteFile.h"
#include "core/workspace/DumpSteps.h"
#include "core/workspace/IrEdit.h"
#include "core/workspace/ModelLoader.h"
#include "core/workspace/PassResolver.h"
#include "core/workspace/Recording.h"
#include "core/workspace/Routing.h"
#include "core/workspace/Transfer.h"
#include "core/workspace/XlaPasses.h"
#include "core/workspace/tool/ToolClient.h"
#include "core/workspace/tool/ToolRouting.h"
#include "core/workspace/tool/Tools.h"

#include <chrono>
#include <format>

namespace stepwell {
namespace {

class Stopwatch {
public:
  double ms() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
};

} // namespace

struct Workspace::State {
  struct Node {
    std::weak_ptr<EngineClient> engine;
    uint64_t module = 0;
    std::map<std::string, StepPtr> children;
  };

  EnginePool engines;
  std::shared_ptr<const PassCatalogue> catalogue;
  /// The builds of the user's tools that the catalogue describes.
  std::string tools;
  std::shared_ptr<const OpenModel> model;
  proto::ImportRequest import;
  std::map<StepPtr, Node> nodes;
  /// For a sandbox, the workspace that it was made from.
  State *origin = nullptr;

  bool knows(const StepPtr &step) const {
    return nodes.contains(step) || (origin && origin->knows(step));
  }

  /// A context never frees an attribute, so trials fill an engine up.
  void recycleEngines() {
    constexpr size_t headroom = size_t{1} << 30;
    if (!origin)
      return;
    size_t model = 0;
    for (const auto &[step, node] : origin->nodes)
      if (auto engine = step->parent ? nullptr : node.engine.lock())
        model = engine->memory();
    engines.recycle(model + headroom);
  }

  Result<ModuleRef> copyFromOrigin(const StepPtr &step, const Cancellation &cancel) {
    STEPWELL_TRY(engine, engines.resident(step->engine));
    STEPWELL_TRY(source, origin->locate(step, cancel));
    STEPWELL_TRY(loaded, transferModule(source, *engine, cancel));
    nodes[step].engine = engine;
    nodes[step].module = loaded.module();
    return ModuleRef{engine, loaded.module()};
  }

  Result<std::shared_ptr<EngineClient>> engineOf(const Step &step, const ModuleRef &parent) {
    if (step.kind == StepKind::Import || step.kind == StepKind::Handoff)
      return engines.resident(step.engine);
    return parent.engine;
  }

  /// Asks `engine` to make the step's module. `parent` is where the parent's module is.
  Result<proto::Response> perform(const Step &step, const ModuleRef &parent, EngineClient &engine,
                                  const Cancellation &cancel) const {
    if (step.kind == StepKind::Import)
      return importModel(engine, import, cancel);
    if (step.kind == StepKind::Handoff)
      return step.engine == xlaEngine ? transferAsHlo(parent, engine, cancel)
                                      : transferModule(parent, engine, cancel);
    proto::Request request;
    if (step.kind == StepKind::Edit) {
      request.mutable_edit()->set_module(parent.module);
      *request.mutable_edit()->mutable_edit() = *step.edit;
    } else {
      request.mutable_run()->set_module(parent.module);
      request.mutable_run()->set_pipeline(toText(step.pass));
    }
    return engine.call(request, cancel);
  }

  Result<ModuleRef> locate(const StepPtr &step, const Cancellation &cancel) {
    if (!knows(step))
      return Error{"This step belongs to a model that is no longer open."};
    if (!step->succeeded())
      return locate(step->parent, cancel);
    auto node = nodes.try_emplace(step).first;
    if (auto engine = node->second.engine.lock(); engine && engine->alive())
      return ModuleRef{engine, node->second.module};
    if (origin && origin->knows(step))
      return copyFromOrigin(step, cancel);
    if (isDumped(*model, *step)) {
      STEPWELL_TRY(reloaded, reloadDumpStep(engines, *model, *step, cancel));
      node->second.engine = reloaded.engine;
      node->second.module = reloaded.module;
      return reloaded;
    }

    STEPWELL_TRY(parent, step->parent ? locate(step->parent, cancel) : ModuleRef{});
    STEPWELL_TRY(engine, engineOf(*step, parent));
    STEPWELL_TRY(replayed, perform(*step, parent, *engine, cancel));
    bool same = replayed.has_snapshot() ? replayed.snapshot().text() == step->snapshot->text()
                                        : step->status == StepStatus::Unchanged;
    if (replayed.failed() || !same)
      return Error{std::format("After its engine restarted, the step {} gave another result than "
                               "before. The model may have changed on disk: open it again.",
                               step->pass.name),
                   Error::Kind::Failed};
    node->second.engine = engine;
    node->second.module = replayed.module();
    return ModuleRef{engine, replayed.module()};
  }

  /// Completes `step`, of which the parent, kind, pass and engine are set, or finds it done.
  Result<StepPtr> advance(Step step, const Cancellation &cancel) {
    const std::string key = step.engine + buildOf(step.engine) + ":" + toText(step.pass) +
                            (step.edit ? ":" + step.edit->SerializeAsString() : "");
    for (const State *state = this; state; state = state->origin)
      if (auto node = state->nodes.find(step.parent); node != state->nodes.end())
        if (auto child = node->second.children.find(key); child != node->second.children.end())
          return child->second;

    recycleEngines();
    STEPWELL_TRY(parent, locate(step.parent, cancel));
    STEPWELL_TRY(engine, engineOf(step, parent));
    Stopwatch stopwatch;
    Result<proto::Response> answer = perform(step, parent, *engine, cancel);
    if (!answer && answer.error().kind == Error::Kind::Cancelled)
      return answer.error();
    record(step, answer);
    step.totalMs = stopwatch.ms();

    auto done = std::make_shared<const Step>(std::move(step));
    nodes[done] = {engine, answer ? answer->module() : 0, {}};
    if (done->status != StepStatus::Crashed)
      nodes[done->parent].children[key] = done;
    return done;
  }

  /// `from` is null for the dump's first step.
  Result<StepPtr> readDumped(const StepPtr &from, const PassSpec &entry,
                             const Cancellation &cancel) {
    if (origin && origin->knows(from))
      return origin->readDumped(from, entry, cancel);
    if (auto node = nodes.find(from);
        node != nodes.end() && node->second.children.contains(toText(entry)))
      return node->second.children[toText(entry)];
    Stopwatch stopwatch;
    STEPWELL_TRY(read, readDumpStep(engines, *model, from, entry, cancel));
    Step step{.parent = from,
              .kind = from ? StepKind::Pass : StepKind::Import,
              .pass = {.name = entry.name, .options = entry.options},
              .engine = read.engineName};
    Result<proto::Response> answer = std::move(read.response);
    record(step, answer);
    step.totalMs = stopwatch.ms();
    auto done = std::make_shared<const Step>(std::move(step));
    nodes[done] = {read.engine, answer->module(), {}};
    if (from)
      nodes[from].children[toText(entry)] = done;
    return done;
  }

  Status openAsDump(const std::string &path, const proto::ImportOptions &options,
                    const Cancellation &cancel) {
    STEPWELL_TRY(dump, openDump(path, options));
    model = dump;
    STEPWELL_TRY(root, readDumped(nullptr, {.name = dump->module->steps[0].name}, cancel));
    dump->root = root;
    for (const auto &[name, count] : countOps(*root->snapshot)) {
      proto::OpCount &op = *dump->info.add_ops();
      op.set_op(name);
      op.set_count(count);
    }
    return Done{};
  }

  Result<StepPtr> applyEdit(const StepPtr &from, const IrEdit &edit, const Cancellation &cancel) {
    auto replacement = std::make_shared<proto::Edit>();
    replacement->set_text(edit.text);
    Step step{.parent = from,
              .kind = StepKind::Edit,
              .pass = {.name = "edit"},
              .edit = replacement,
              .engine = from->engine};
    if (edit.base == fingerprint(from->snapshot->text()))
      return advance(std::move(step), cancel);
    Result<proto::Response> refusal = Error{
        "The IR in front of this edit is no longer the one that was edited. Undo that change, "
        "or remove the edit, or open it and apply it again."};
    record(step, refusal);
    return nodes.try_emplace(std::make_shared<const Step>(std::move(step))).first->first;
  }
};

Workspace::Workspace() : state(std::make_unique<State>()) {}
Workspace::~Workspace() = default;

Result<std::shared_ptr<const PassCatalogue>> Workspace::catalogue(const Cancellation &cancel) {
  const std::string tools = buildOfTools();
  // Trials keep the catalogue that they began with.
  if (state->catalogue && (state->tools == tools || state->origin))
    return state->catalogue;
  // Both start before either is asked, so that they load side by side.
  std::map<std::string, std::shared_ptr<EngineClient>> instances;
  for (const char *name : {tensorflowEngine, upstreamEngine}) {
    STEPWELL_TRY(engine, state->engines.resident(name));
    instances[name] = engine;
  }
  proto::Request request;
  request.mutable_catalogue();
  std::map<std::string, proto::Catalogue> catalogues;
  for (const auto &[name, engine] : instances) {
    STEPWELL_TRY(response, engine->call(request, cancel));
    catalogues[name].Swap(response.mutable_catalogue());
  }
  STEPWELL_CHECK(addToolCatalogues(catalogues, cancel));
  state->tools = tools;
  return state->catalogue = std::make_shared<const PassCatalogue>(std::move(catalogues));
}

Result<proto::ModelInfo> Workspace::inspect(const std::string &path, const Cancellation &cancel) {
  if (isDump(path)) {
    STEPWELL_TRY(dump, indexDump(path));
    return describeDump(dump);
  }
  STEPWELL_TRY(inspected, inspectModel(state->engines, path, std::nullopt, cancel));
  listParts(inspected.parts, "", inspected.info);
  return std::move(inspected.info);
}

Result<std::shared_ptr<const OpenModel>> Workspace::open(const std::string &path,
                                                         const proto::ImportOptions &options,
                                                         const Cancellation &cancel) {
  // A context never frees a weight, so each model gets engines of its own.
  auto next = std::make_unique<State>();
  next->catalogue = state->catalogue;
  next->tools = state->tools;
  if (!state->model)
    next->engines = state->engines;
  if (isDump(path)) {
    STEPWELL_CHECK(next->openAsDump(path, options, cancel));
    state = std::move(next);
    return state->model;
  }

  STEPWELL_TRY(inspected, inspectModel(next->engines, path, options.signature(), cancel));
  auto model = std::make_shared<OpenModel>();
  model->notes.assign(inspected.info.warnings().begin(), inspected.info.warnings().end());
  model->options = inspected.file.format() == proto::TFLITE
                       ? withTensorNames(options, inspected.file.path())
                       : options;
  proto::ImportOptions asked = model->options;
  if (!inspected.parts.empty())
    asked.set_signature(inspected.chosen.function);
  STEPWELL_TRY(complete, completeOptions(inspected.file, inspected.info, asked, model->notes));
  *model->options.mutable_inputs() = complete.inputs();
  *next->import.mutable_file() = inspected.file;
  *next->import.mutable_options() = complete;

  STEPWELL_TRY(engine, next->engines.resident(inspected.engine));
  Stopwatch stopwatch;
  Result<proto::Response> answer = importModel(*engine, next->import, cancel);
  if (!answer)
    return answer.error();
  for (const proto::Signature &entry : answer->info().signatures())
    model->inputs.assign(entry.inputs().begin(), entry.inputs().end());
  for (const proto::TensorInfo &input : model->inputs)
    if (const proto::TensorInfo *given = findInput(complete, input.name()))
      STEPWELL_CHECK(checkFit(*given, input));

  Step root{.kind = StepKind::Import, .pass = {.name = "import"}, .engine = inspected.engine};
  record(root, answer);
  root.passMs = root.totalMs = stopwatch.ms();
  model->root = std::make_shared<const Step>(std::move(root));
  if (inspected.file.format() == proto::MLIR && inspected.file.text())
    model->stored = readStoredPipeline(inspected.file.path());
  model->file = std::move(inspected.file);
  model->info = std::move(inspected.info);
  listParts(inspected.parts, inspected.chosen.part.name, model->info);
  model->signature = complete.signature();
  next->nodes[model->root] = {engine, answer->module(), {}};
  next->model = model;
  state = std::move(next);
  return state->model;
}

std::shared_ptr<const OpenModel> Workspace::model() const { return state->model; }

Result<std::vector<PipelineStep>>
Workspace::run(const StepPtr &from, const Pipeline &pipeline, const Cancellation &cancel,
               const std::function<void(const PipelineStep &)> &onStep) {
  STEPWELL_TRY(passes, catalogue(cancel));
  std::vector<PipelineStep> steps;
  StepPtr last = from;
  auto add = [&](const StepPtr &step, size_t entry) {
    steps.push_back({last = step, entry});
    if (onStep)
      onStep(steps.back());
  };
  for (size_t entry = 0; entry < pipeline.size() && last->succeeded(); ++entry) {
    const PassSpec &pass = pipeline[entry];
    if (!pass.enabled)
      continue;
    if (isDumped(pass)) {
      STEPWELL_TRY(read, state->readDumped(last, pass, cancel));
      add(read, entry);
      continue;
    }
    if (isEdit(pass)) {
      STEPWELL_TRY(edited, state->applyEdit(last, editOf(pass), cancel));
      add(edited, entry);
      continue;
    }
    const proto::PassInfo *info = passes->find(pass.name);
    if (!info)
      return unknownPass(*passes, pass.name);
    std::string engine = engineFor(*info, *last->snapshot);
    engine = preferringTools(*passes, pass.name, *last->snapshot, engine);
    if (engine != last->engine && needsTensorflowBetween(last->engine, engine)) {
      STEPWELL_TRY(converted, handOver(last, tensorflowEngine, cancel));
      add(converted, entry);
      if (!last->succeeded())
        break;
    }
    if (engine != last->engine) {
      STEPWELL_TRY(handoff, handOver(last, engine, cancel));
      // TensorFlow's MLIR is the older, and cannot read all that upstream's writes.
      if (!handoff->succeeded() && passes->find(pass.name, last->engine))
        engine = last->engine;
      else
        add(handoff, entry);
      if (!last->succeeded())
        break;
    }
    STEPWELL_TRY(step,
                 state->advance(
                     {.parent = last,
                      .pass = {.name = pass.name, .options = pass.options, .nesting = pass.nesting},
                      .engine = engine},
                     cancel));
    add(step, entry);
  }
  return steps;
}

Result<StepPtr> Workspace::edit(const StepPtr &from, const proto::Edit &edit,
                                const Cancellation &cancel) {
  return state->advance({.parent = from,
                         .kind = StepKind::Edit,
                         .pass = {.name = "edit"},
                         .edit = std::make_shared<const proto::Edit>(edit),
                         .engine = from->succeeded() ? from->engine : from->parent->engine},
                        cancel);
}

Result<StepPtr> Workspace::handOver(const StepPtr &step, const std::string &engine,
                                    const Cancellation &cancel) {
  if (step->engine == engine)
    return step;
  return state->advance(
      {.parent = step, .kind = StepKind::Handoff, .pass = {.name = "handoff"}, .engine = engine},
      cancel);
}

Result<ModuleRef> Workspace::locate(const StepPtr &step, const Cancellation &cancel) {
  return state->locate(step, cancel);
}

EnginePool &Workspace::engines() { return state->engines; }

std::unique_ptr<Workspace> Workspace::sandbox() {
  auto made = std::make_unique<Workspace>();
  made->state->catalogue = state->catalogue;
  made->state->model = state->model;
  made->state->origin = state.get();
  return made;
}

} // namespace stepwell
