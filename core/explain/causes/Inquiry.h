// The state that the finders of causes share. Each explains some ops and leaves the rest.
#pragma once

#include "core/explain/Flow.h"
#include "core/explain/Probe.h"
#include "core/explain/causes/Diagnosis.h"

#include <functional>

namespace stepwell {

using Ops = std::vector<uint32_t>;

struct Inquiry {
  Inquiry(Workspace &workspace, const Outcome &outcome, const PassCatalogue &catalogue,
          const Cancellation &cancel);

  bool failed() const { return !outcome.last()->succeeded(); }
  /// The pipeline entry of the last step. There must be one.
  size_t lastEntry() const { return outcome.steps.back().entry; }
  /// "cse (step 7)"; the index is into Outcome::steps.
  std::string nameStep(size_t index) const;
  const std::string &name(uint32_t op) const { return opName(snapshot, op); }

  /// Takes the ops that satisfy `test` out of `unexplained`.
  Ops take(const std::function<bool(uint32_t)> &test);
  /// The same, but also takes those that are illegal and have not been reached yet. For causes that
  /// no later pass could cure.
  Ops takeAhead(const std::function<bool(uint32_t)> &test);
  /// Records a cause for the ops, or adds them to one with the same title.
  Cause &conclude(Cause cause, const Ops &ops);

  const Outcome &outcome;
  const PassCatalogue &catalogue;
  const SnapshotPtr held;
  const proto::Snapshot &snapshot;
  const Flow flow;
  Probe probe;
  std::set<uint32_t> illegal;
  /// The ops that stand in the way and have no cause yet.
  std::set<uint32_t> unexplained;
  /// What the failing pass said when it was tried on the op alone.
  std::map<uint32_t, std::string> saidAlone;

  /// Ops on which every safe pass of the catalogue was tried, in vain.
  std::set<std::string> exhausted;

  struct Finding {
    Cause cause;
    /// The name of the op for which the cause was found. Others may have joined it since.
    std::string firstOp;
    std::set<uint32_t> ops;
  };
  std::vector<Finding> findings;
};

/// Fills `unexplained`. After a failure, most illegal ops merely wait for their turn.
void findBlockers(Inquiry &inquiry);

/// True if a pass of the TFLite converter failed for a known reason, which is then all there is.
bool explainConverter(Inquiry &inquiry);

// In the order in which they are asked.
void explainCustomCalls(Inquiry &inquiry);
void explainCustomOps(Inquiry &inquiry);
void explainOpFamilies(Inquiry &inquiry);
void explainDeclined(Inquiry &inquiry);
void explainVariables(Inquiry &inquiry);
void explainOpaqueTypes(Inquiry &inquiry);
void explainCasts(Inquiry &inquiry);
void explainUnvisited(Inquiry &inquiry);
/// Leaves the ops that no pass lowers as they are, nor with small changes.
void explainByTrial(Inquiry &inquiry);
void explainSuspectFamilies(Inquiry &inquiry);
void explainTheRest(Inquiry &inquiry);

/// One cause for each dimension that makes the ops' shapes dynamic.
void concludeDynamicShapes(Inquiry &inquiry, const Ops &ops);

/// The pass that should have removed an op, as an index into Outcome::steps.
std::optional<size_t> responsibleStep(const Inquiry &inquiry, uint32_t op);

} // namespace stepwell
