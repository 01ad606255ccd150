// Runs candidate pipelines on the whole model, in a sandbox.
#pragma once

#include "core/explain/Outcome.h"
#include "core/explain/causes/Diagnosis.h"
#include "core/explain/fixes/Fix.h"
#include "core/pipeline/Presets.h"

namespace stepwell {

/// A pipeline that remembers what a fix has done to it.
struct TrialPipeline {
  enum class Change : uint8_t { None, Added, Moved, Reset };
  struct Item {
    Entry entry;
    Change change = Change::None;

    bool added() const { return change == Change::Added; }
  };
  std::vector<Item> entries;

  TrialPipeline() = default;
  explicit TrialPipeline(const Pipeline &pipeline) { insert(0, pipeline, Change::None); }
  void insert(size_t at, const Pipeline &passes, Change change = Change::Added);
  void apply(const Lead &lead);
  Pipeline pipeline() const;
  Pipeline additions() const;
};

class Trials {
public:
  Trials(Workspace &workspace, const Outcome &outcome, Cancellation cancel);

  /// Nothing if the time ran out.
  std::optional<Outcome> attempt(const Pipeline &pipeline);
  /// It reaches the target, and keeps the model and the user's passes. Numbers are not compared.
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
  /// The user has asked for a route, which leaves out their passes from the one that failed.
  bool mayDropPasses = false;
};

inline bool isOptimization(const Entry &entry) {
  return hasRole(entry.name(), proto::Role::OPTIMIZATION);
}

/// Titles and describes a candidate by what was done to it.
Fix describeChanges(const TrialPipeline &candidate, const PassCatalogue &catalogue);
/// How these passes change what the model takes or gives; empty if they do not.
std::string caveatOf(const Pipeline &passes);

// The strategies. Each gives a fix that has passed its trial, or nothing. A route's trial is only
// that it reaches the target.
std::optional<Fix> followLeads(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> restorePreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> fillFromPreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> usePreset(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> cutGraph(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> extendRoute(Trials &trials, const Diagnosis &diagnosis);
// For the TFLite converter.
std::optional<Fix> fixBatch(Trials &trials, const Diagnosis &diagnosis);
std::optional<Fix> allowTensorFlowOps(Trials &trials, const Diagnosis &diagnosis);

/// From the last good step, whatever passes follow it. `onProgress` may be empty.
std::optional<Fix> searchRoute(Trials &trials,
                               const std::function<void(const std::string &)> &onProgress);

/// The preset for the outcome's target, once with each guess at the input shapes.
std::vector<Pipeline> presetVariants(Trials &trials);

} // namespace stepwell
