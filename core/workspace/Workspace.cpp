// One open model, and the way of a pipeline through its engines.
#include "core/workspace/Workspace.h"

#include "core/client/Routing.h"
#include "core/client/tool/ToolClient.h"
#include "core/client/tool/ToolRouting.h"
#include "core/client/tool/Tools.h"
#include "core/workspace/Opening.h"

namespace stepwell {

struct Workspace::State {
  StepTree tree;
  std::shared_ptr<const PassCatalogue> catalogue;
  /// The builds of the user's tools that the catalogue describes.
  std::string tools;
};

Workspace::Workspace() : state(std::make_unique<State>()) {}
Workspace::~Workspace() = default;

Result<std::shared_ptr<const PassCatalogue>> Workspace::catalogue(const Cancellation &cancel) {
  const std::string tools = buildOfTools();
  // Trials keep the catalogue that they began with.
  if (state->catalogue && (state->tools == tools || state->tree.isSandbox()))
    return state->catalogue;
  // Both start before either is asked, so that they load side by side.
  std::map<std::string, std::shared_ptr<EngineClient>> instances;
  for (const char *name : {tensorflowEngine, upstreamEngine}) {
    STEPWELL_TRY(engine, state->tree.engines.resident(name));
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

Result<ModelDescription> Workspace::inspect(const ModelSource &source, const Cancellation &cancel) {
  return describeFile(engines(), source, cancel);
}

Result<std::shared_ptr<const OpenModel>> Workspace::open(const ModelSource &source,
                                                         const proto::ImportOptions &options,
                                                         const Cancellation &cancel) {
  // A context never frees a weight, so each model gets engines of its own.
  StepTree next;
  if (!model())
    next.engines = engines();
  STEPWELL_CHECK(openInto(next, source, options, cancel));
  state->tree = std::move(next);
  return model();
}

std::shared_ptr<const OpenModel> Workspace::model() const { return state->tree.model; }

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
    if (!pipeline[entry].enabled)
      continue;
    if (const DumpedStep *dumped = pipeline[entry].dumped()) {
      STEPWELL_TRY(read, state->tree.readDumped(last, *dumped, cancel));
      add(read, entry);
      continue;
    }
    if (const IrEdit *edit = pipeline[entry].edit()) {
      STEPWELL_TRY(edited, state->tree.applyEdit(last, *edit, cancel));
      add(edited, entry);
      continue;
    }
    const PassSpec &pass = *pipeline[entry].pass();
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
                 state->tree.advance({.parent = last, .pass = pass, .engine = engine}, cancel));
    add(step, entry);
  }
  return steps;
}

Result<StepPtr> Workspace::edit(const StepPtr &from, const proto::Edit &edit,
                                const Cancellation &cancel) {
  return state->tree.advance({.parent = from,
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
  return state->tree.advance(
      {.parent = step, .kind = StepKind::Handoff, .pass = {.name = "handoff"}, .engine = engine},
      cancel);
}

Result<ModuleRef> Workspace::locate(const StepPtr &step, const Cancellation &cancel) {
  return state->tree.locate(step, cancel);
}

EnginePool &Workspace::engines() { return state->tree.engines; }

std::unique_ptr<Workspace> Workspace::sandbox() {
  auto made = std::make_unique<Workspace>();
  made->state->catalogue = state->catalogue;
  made->state->tree = StepTree(&state->tree);
  return made;
}

} // namespace stepwell
