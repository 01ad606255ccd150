// Runs candidate pipelines on the whole model, in a sandbox.
#pragma once

#include "core/explain/Outcome.h"
#include "core/explain/causes/Diagnosis.h"
#include "core/explain/fixes/Fix.h"
#include "core/pipeline/Presets.h"

namespace stepwell {

/// A pipeline that remembers which of its passes a fix has added.
struct TrialPipeline {
  struct Item {
    Entry entry;
    bool added = false;
  };
  std::vector<Item> entries;

  TrialPipeline() = default;
  explicit TrialPipeline(const Pipeline &pipeline, bool added = false) {
    insert(0, pipeline, added);
  }
  void insert(size_t at, const Pipeline &passes, bool added = true);
  Pipeline pipeline() const;
  Pipeline additions() const;
};

class Trials {
public:
  Trials(Workspace &workspace, const Outcome &outcome, Cancellation cancel);

  /// Nothing if the time ran out.
  std::optional<Outcome> attempt(const Pipeline &pipeline);
  bool works(const Pipeline &pipeline);
  /// Drops the additions that a working candidate can do without, for at most `seconds`.
  TrialPipeline trimmed(TrialPipeline candidate, double seconds);

  /// How many entries of the user's pipeline ran well.
  size_t goodEntries() const;
  bool expired() const { return cancel.cancelled(); }

  const Outcome &outcome;
  const std::unique_ptr<Workspace> sandbox;
  /// A strategy may narrow this to its own share of the time.
  Cancellation cancel;
};

inline bool isOptimization(const Entry &entry) {
  return hasRole(entry.name(), proto::Role::OPTIMIZATION);
}

/// Titles and describes a candidate by what was added to it.
Fix describeAdditions(const TrialPipeline &candidate, const PassCatalogue &catalogue);
/// How these passes change what the model takes or gives; empty if they do not.
std::string caveatOf(const Pipeline &passes);

// The strategies. Each gives a fix that has passed its trial, or nothing.
std::optional<Fix> changeInPlace(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> placeRemovers(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> dropFailingPass(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> insertEnabler(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> restorePreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> fillFromPreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> usePreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> cutGraph(Trials &trials, const Diagnosis &diagnosis);
// For the TFLite converter.
std::optional<Fix> fixBatch(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> allowTensorFlowOps(Trials &trials, const Diagnosis &diagnosis);

/// The preset for the outcome's target, once with each guess at the input shapes.
std::vector<Pipeline> presetVariants(Trials &trials);

} // namespace stepwell
