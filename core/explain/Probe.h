// Tries passes on single ops of a step, in disposable engines.
#pragma once

#include "core/explain/Outcome.h"

#include <set>

namespace stepwell {

/// A trial that cannot be made, or runs out of time, gives null or nothing: it is no evidence.
class Probe {
public:
  Probe(Workspace &workspace, StepPtr step, Cancellation cancel);

  /// The op alone in a function. `changes` are further options of stepwell-isolate.
  StepPtr alone(uint32_t op, const std::string &changes = "");
  /// The last step that ran.
  StepPtr run(const StepPtr &from, const Pipeline &passes);
  /// The rewrite patterns that the pass tries on ops of this name.
  std::vector<std::string> patternsTried(const StepPtr &from, const PassSpec &pass,
                                         const std::string &op);

  bool expired() const { return cancel.cancelled(); }

private:
  StepPtr step;
  Cancellation cancel;
  /// The whole module stays out of the engines that crash, which then restart quickly.
  std::unique_ptr<Workspace> holder, trials;
  std::set<std::string> hanging;
};

/// Ops with equal keys can be expected to fare alike: they differ at most in sizes.
std::string likenessOf(const proto::Snapshot &snapshot, uint32_t op);

/// The enabled entries from `first` up to `end`, without those that name parts of the model.
Pipeline portablePart(const Pipeline &pipeline, size_t first, size_t end);

bool holds(const proto::Snapshot &snapshot, std::string_view op);
size_t countDialect(const proto::Snapshot &snapshot, std::string_view dialect);

} // namespace stepwell
