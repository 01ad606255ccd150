// One open model, its engines, and the tree of every step that was run on it.
#pragma once

#include "core/base/Cancellation.h"
#include "core/base/Result.h"
#include "core/client/EnginePool.h"
#include "core/pipeline/PassCatalogue.h"
#include "core/workspace/OpenModel.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace stepwell {

/// A step, and the pipeline entry that it serves. A handoff serves the pass that follows it.
struct PipelineStep {
  StepPtr step;
  size_t entry = 0;
};

/// Calls block, and must come from one thread at a time. Cancelling one kills the engine that is
/// at work; like a crash, that loses no finished step, since the engine replays on demand.
class Workspace {
public:
  explicit Workspace(const Environment &environment = {});
  ~Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  const Environment &environment() const;
  const Limits &limits() const { return environment().limits; }

  Result<std::shared_ptr<const PassCatalogue>> catalogue(const Cancellation &cancel = {});

  /// Lists what a file holds without importing it.
  Result<ModelDescription> inspect(const ModelSource &source, const Cancellation &cancel = {});

  /// Imports a model. On an error, the model that was open stays open.
  Result<std::shared_ptr<const OpenModel>> open(const ModelSource &source,
                                                const proto::ImportOptions &options,
                                                const Cancellation &cancel = {},
                                                Detail detail = Detail::Snapshot);
  /// Null until a model is open.
  std::shared_ptr<const OpenModel> model() const;

  /// Runs the enabled passes from a step, and stops after the first that fails or crashes, which
  /// is no error. Steps that were run before are reused at no cost, except crashed ones.
  /// `onStep` sees each step as it ends, so an error or a cancellation loses none.
  Result<std::vector<PipelineStep>>
  run(const StepPtr &from, const Pipeline &pipeline, const Cancellation &cancel = {},
      const std::function<void(const PipelineStep &)> &onStep = {},
      Detail detail = Detail::Snapshot);
  /// Gives the step and those before it the snapshots and diffs that Detail::Summary left out.
  Status fetchSnapshots(const StepPtr &step, const Cancellation &cancel = {});

  /// A step that changes the module of `from` without a pass, such as to a given text, in which
  /// handles keep their weights. IR that does not parse or verify gives a step that failed.
  Result<StepPtr> edit(const StepPtr &from, const proto::Edit &edit,
                       const Cancellation &cancel = {});

  /// The step, handed over to `engine` if it is elsewhere.
  Result<StepPtr> handOver(const StepPtr &step, const std::string &engine,
                           const Cancellation &cancel = {});
  /// The live engine that holds the step's module, which is replayed if need be. The next call
  /// that makes or locates a step may evict it.
  Result<ModuleRef> locate(const StepPtr &step, const Cancellation &cancel = {});

  EnginePool &engines();

  /// A workspace for trials, with disposable engines of its own. It runs from any step of this one,
  /// copying the module over, and leaves nothing behind here. It must not outlive the open model.
  std::unique_ptr<Workspace> sandbox();

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace stepwell
