// Runs any step on given inputs. "This step cannot be run" is an ordinary outcome.
#pragma once

#include "core/evaluate/Runnable.h"

#include <map>

namespace stepwell {

/// The dialect's own runtime, or one of the FinishRoutes.
enum class RunRoute : uint8_t { Runtime, Plain, Fast, Stock };

struct Evaluation {
  enum class Outcome : uint8_t {
    Ran,
    /// The program crashed, failed a check of its own, or ran out of time.
    Stopped,
    NotRun
  };
  Outcome outcome = Outcome::NotRun;
  RunRoute route = RunRoute::Plain;
  /// As in the Runnable.
  std::string title{};
  bool compiled = false;
  /// Unless it ran, why not.
  Error reason{};
  /// An argument has the name of the input that it was given.
  std::vector<Port> outputs{};

  bool ran() const { return outcome == Outcome::Ran; }
};

/// Keeps what it has compiled, so a step costs little the second time.
class Evaluator {
public:
  /// The workspace should be a sandbox, since it gets the steps of each lowering. `last` is the end
  /// of the pipeline that is being checked, and `python` is empty for the environment's.
  Evaluator(Workspace &workspace, const Step &last, std::string python, Cancellation cancel);

  /// In the order in which to try them.
  static std::vector<RunRoute> routesFor(const Step &step);

  /// With fixed shapes for the inputs.
  Result<Ports> portsOf(const StepPtr &step);
  Result<Ports> portsOf(const StepPtr &step, RunRoute route);
  Evaluation run(const StepPtr &step, RunRoute route, const std::vector<Port> &inputs,
                 uint8_t poison = nanPoison);
  /// By the first route that can run it, and by `preferred` before the others.
  Evaluation evaluate(const StepPtr &step, const std::vector<Port> &inputs,
                      uint8_t poison = nanPoison, std::optional<RunRoute> preferred = {});

  Workspace &workspace;
  const Cancellation cancel;

private:
  const Result<Runnable> &prepare(const StepPtr &step, RunRoute route);

  std::string python;
  bool widensSums = false;
  std::map<std::pair<StepPtr, RunRoute>, Result<Runnable>> prepared;
};

/// Whether the outputs are other ones with another poison. `first` is the step's run with
/// nanPoison.
bool readsUnfilledMemory(Evaluator &evaluator, const StepPtr &step, const Evaluation &first,
                         const std::vector<Port> &inputs);

} // namespace stepwell
