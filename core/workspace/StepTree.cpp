// Every step that was run on one model, and the engines that hold their modules.
#include "core/workspace/StepTree.h"

#include "core/client/Transfer.h"
#include "core/client/tool/Tools.h"
#include "core/workspace/DumpSteps.h"
#include "core/workspace/ModelLoader.h"
#include "core/workspace/Recording.h"

#include <format>

namespace stepwell {

Result<ModuleRef> StepTree::locate(const StepPtr &step, const Cancellation &cancel) {
  if (!knows(step))
    return Error{"This step belongs to a model that is no longer open."};
  if (!step->succeeded())
    return locate(step->parent, cancel);
  Node &node = nodes[step];
  if (auto engine = node.engine.lock(); engine && engine->alive())
    return ModuleRef{engine, node.module};
  STEPWELL_TRY(restored, origin && origin->knows(step) ? copyFromOrigin(step, cancel)
                         : comesFromDump(*model, *step)
                             ? reloadDumpStep(engines, *model, *step, cancel)
                             : replay(step, cancel));
  node.engine = restored.engine;
  node.module = restored.module;
  return restored;
}

Result<StepPtr> StepTree::import(const proto::ImportRequest &request, const std::string &engine,
                                 proto::ModelInfo &entry, const Cancellation &cancel) {
  imported = request;
  STEPWELL_TRY(instance, engines.resident(engine));
  const Stopwatch stopwatch;
  Result<proto::Response> answer = importModel(*instance, imported, cancel);
  STEPWELL_CHECK(answer);
  entry = answer->info();
  answer->set_pass_ms(stopwatch.ms());
  return add({.kind = StepKind::Import, .pass = {.name = "import"}, .engine = engine}, answer,
             instance, stopwatch);
}

Result<StepPtr> StepTree::advance(Step step, const Cancellation &cancel) {
  const std::string key = step.engine + buildOf(step.engine) + ":" + toText(step.pass) +
                          (step.edit ? ":" + step.edit->SerializeAsString() : "");
  if (StepPtr done = childOf(step.parent, key))
    return done;
  recycleEngines();
  STEPWELL_TRY(parent, locate(step.parent, cancel));
  STEPWELL_TRY(engine, engineOf(step, parent));
  const Stopwatch stopwatch;
  Result<proto::Response> answer = perform(step, parent, *engine, cancel);
  if (!answer && answer.error().kind == Error::Kind::Cancelled)
    return answer.error();
  return add(std::move(step), answer, engine, stopwatch, key);
}

Result<StepPtr> StepTree::readDumped(const StepPtr &from, const DumpedStep &entry,
                                     const Cancellation &cancel) {
  if (origin && origin->knows(from))
    return origin->readDumped(from, entry, cancel);
  const std::string key = from ? toText(Entry(entry)) : "";
  if (StepPtr done = childOf(from, key))
    return done;
  const Stopwatch stopwatch;
  STEPWELL_TRY(read, readDumpStep(engines, *model, from, entry, cancel));
  Result<proto::Response> answer = std::move(read.response);
  return add({.parent = from,
              .kind = from ? StepKind::Pass : StepKind::Import,
              .pass = {.name = entry.name},
              .dumpNumber = entry.number,
              .engine = read.engineName},
             answer, read.engine, stopwatch, key);
}

Result<StepPtr> StepTree::applyEdit(const StepPtr &from, const IrEdit &edit,
                                    const Cancellation &cancel) {
  auto replacement = std::make_shared<proto::Edit>();
  replacement->set_text(edit.text);
  Step step{.parent = from,
            .kind = StepKind::Edit,
            .pass = {.name = "edit"},
            .edit = replacement,
            .engine = from->engine};
  if (edit.base == fingerprint(from->snapshot->text()))
    return advance(std::move(step), cancel);
  Result<proto::Response> refusal =
      Error{"The IR in front of this edit is no longer the one that was edited. Undo that change, "
            "or remove the edit, or open it and apply it again."};
  return add(std::move(step), refusal, nullptr, Stopwatch());
}

bool StepTree::knows(const StepPtr &step) const {
  return nodes.contains(step) || (origin && origin->knows(step));
}

StepPtr StepTree::childOf(const StepPtr &parent, const std::string &key) const {
  if (auto node = nodes.find(parent); node != nodes.end() && node->second.children.contains(key))
    return node->second.children.at(key);
  return origin ? origin->childOf(parent, key) : nullptr;
}

StepPtr StepTree::add(Step step, Result<proto::Response> &answer,
                      const std::shared_ptr<EngineClient> &engine, const Stopwatch &stopwatch,
                      const std::string &key) {
  record(step, answer);
  step.totalMs = stopwatch.ms();
  auto done = std::make_shared<const Step>(std::move(step));
  nodes[done] = {engine, answer ? answer->module() : 0, {}};
  if (!key.empty() && done->status != StepStatus::Crashed)
    nodes[done->parent].children[key] = done;
  return done;
}

Result<std::shared_ptr<EngineClient>> StepTree::engineOf(const Step &step,
                                                         const ModuleRef &parent) {
  if (step.kind == StepKind::Import || step.kind == StepKind::Handoff)
    return engines.resident(step.engine);
  return parent.engine;
}

Result<proto::Response> StepTree::perform(const Step &step, const ModuleRef &parent,
                                          EngineClient &engine, const Cancellation &cancel) const {
  if (step.kind == StepKind::Import)
    return importModel(engine, imported, cancel);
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

Result<ModuleRef> StepTree::copyFromOrigin(const StepPtr &step, const Cancellation &cancel) {
  STEPWELL_TRY(engine, engines.resident(step->engine));
  STEPWELL_TRY(source, origin->locate(step, cancel));
  STEPWELL_TRY(loaded, transferModule(source, *engine, cancel));
  return ModuleRef{engine, loaded.module()};
}

Result<ModuleRef> StepTree::replay(const StepPtr &step, const Cancellation &cancel) {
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
  return ModuleRef{engine, replayed.module()};
}

/// A context never frees an attribute, so trials fill an engine up.
void StepTree::recycleEngines() {
  constexpr size_t headroom = size_t{1} << 30;
  if (!origin)
    return;
  size_t whole = 0;
  for (const auto &[step, node] : origin->nodes)
    if (auto engine = step->parent ? nullptr : node.engine.lock())
      whole = engine->memory();
  engines.recycle(whole + headroom);
}

} // namespace stepwell
