// Every step that was run on one model, and the engines that hold their modules.
#pragma once

#include "core/base/Stopwatch.h"
#include "core/client/EnginePool.h"
#include "core/protocol/Engine.pb.h"
#include "core/workspace/OpenModel.h"

#include <map>

namespace stepwell {

/// What stands behind a Workspace, and serves one thread at a time as that does.
class StepTree {
public:
  /// For a sandbox, `origin` is the tree whose steps it can start from. That must outlive it.
  explicit StepTree(StepTree *origin = nullptr)
      : model(origin ? origin->model : nullptr), origin(origin) {}

  bool isSandbox() const { return origin != nullptr; }

  /// The live engine that holds the step's module, which is replayed if need be.
  Result<ModuleRef> locate(const StepPtr &step, const Cancellation &cancel);

  /// The first step. `entry` gets the entry function's signature. A file that the importer refuses
  /// is an error, and no step.
  Result<StepPtr> import(const proto::ImportRequest &request, const std::string &engine,
                         proto::ModelInfo &entry, const Cancellation &cancel);
  /// Completes `step`, of which the parent, kind, pass and engine are set, or finds it done.
  Result<StepPtr> advance(Step step, const Cancellation &cancel);
  /// `from` is null for the dump's first step.
  Result<StepPtr> readDumped(const StepPtr &from, const DumpedStep &entry,
                             const Cancellation &cancel);
  Result<StepPtr> applyEdit(const StepPtr &from, const IrEdit &edit, const Cancellation &cancel);

  EnginePool engines;
  std::shared_ptr<const OpenModel> model;

private:
  struct Node {
    std::weak_ptr<EngineClient> engine;
    uint64_t module = 0;
    std::map<std::string, StepPtr> children;
  };

  bool knows(const StepPtr &step) const;
  /// Here or in the origin; null if there is none.
  StepPtr childOf(const StepPtr &parent, const std::string &key) const;
  /// Makes a step of the answer. With a key, `childOf` finds it, unless it crashed.
  StepPtr add(Step step, Result<proto::Response> &answer,
              const std::shared_ptr<EngineClient> &engine, const Stopwatch &stopwatch,
              const std::string &key = "");
  Result<std::shared_ptr<EngineClient>> engineOf(const Step &step, const ModuleRef &parent);
  /// Asks `engine` to make the step's module. `parent` is where the parent's module is.
  Result<proto::Response> perform(const Step &step, const ModuleRef &parent, EngineClient &engine,
                                  const Cancellation &cancel) const;
  Result<ModuleRef> copyFromOrigin(const StepPtr &step, const Cancellation &cancel);
  Result<ModuleRef> replay(const StepPtr &step, const Cancellation &cancel);
  void recycleEngines();

  StepTree *origin;
  proto::ImportRequest imported;
  std::map<StepPtr, Node> nodes;
};

} // namespace stepwell
