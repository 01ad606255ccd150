// All that the views need to know about one step, worked out once.
#pragma once

#include "core/analysis/Legality.h"
#include "core/analysis/Marks.h"
#include "core/analysis/Metadata.h"
#include "core/analysis/diff/DiffRows.h"
#include "core/ir/Listing.h"
#include "core/session/StuckOps.h"
#include "core/workspace/Step.h"

#include <map>
#include <optional>

namespace stepwell {

/// Why a TFLite runtime refuses an operator, by the name of its first output.
using Refusals = std::map<std::string, std::string>;

/// What marks a step's ops, beside its target and its own errors.
struct MarkSources {
  StuckOpsPtr stuck; ///< Null unless the run has ended short of its target.
  Refusals refusals = {};
  std::optional<MetadataField> audited = {};
  /// The step for which `stuck` is asked, if the described one only stands in for it.
  StepPtr original = {};
};

/// Immutable, and safe to share between threads. Takes time linear in the step's ops.
struct StepFacts {
  StepFacts(StepPtr step, const proto::Target *target, MarkSources sources = {});

  /// A blocker has one origin more than this at most, which tells that there are others.
  static constexpr size_t originsShown = 3;

  const proto::Snapshot &snapshot() const { return *shown; }
  /// The workspace's own step with this IR, which `step` may only stand in for.
  const StepPtr &original() const { return sources.original ? sources.original : step; }
  /// The ops of this step that a diagnostic points at.
  std::vector<uint32_t> opsOf(const proto::Diagnostic &diagnostic) const;
  /// The op on which a stuck or failed run opens: the first that is blamed, or else stuck.
  /// Functions, globals, calls and islands are passed over if there is another. noIndex if none is
  /// marked.
  uint32_t firstMark() const;
  /// The marked op after `op`, or with -1 before it, going round at the ends. `op` may be noIndex.
  uint32_t nextMark(uint32_t op, int direction) const;

  StepPtr step;
  const proto::Target *target; ///< May be null.
  MarkSources sources;
  /// The snapshots of the step and, if it has a diff, of its parent. They stay in memory with this.
  SnapshotPtr shown, before;
  Listing listing;
  /// The text of the step before, if this one has a diff.
  std::optional<Listing> previous;
  /// The stuck ops, by name.
  std::vector<Blocker> blockers;
  size_t illegalCount = 0;
  Marks marked;
  /// The first line of each of those ops.
  MarkPlaces markedLines;
  std::map<uint32_t, std::string> refused; ///< The reason, by op.
  std::vector<OpMark> marks;               ///< By op.
  std::vector<OpChange> changes;           ///< By op.
  /// By line, the op to mark there, or noIndex. An implicit op is marked on its parent's line.
  std::vector<uint32_t> markedOps;

private:
  void markOps();
  void markLines();

  /// By op of the step before, what it became. Kept only if there are diagnostics to place.
  std::vector<uint32_t> successors;
};

using StepFactsPtr = std::shared_ptr<const StepFacts>;

/// A row for each line of the step's text.
std::vector<DiffRow> listingRows(const StepFacts &facts);
/// The step's diff, layer by layer, with `context` lines around each change. It must have one.
std::vector<DiffRow> changeRows(const StepFacts &facts, uint32_t context);

/// What an op of one step was or became in another, of which one follows from the other. noIndex
/// if the op has no counterpart there.
uint32_t followOp(const StepPtr &from, uint32_t op, const StepPtr &to);

/// The step that lowers or removes an op.
struct Lowering {
  size_t step = 0; ///< An index into the chain.
  /// The names of the outermost ops that take its place; empty if it is just removed.
  std::vector<std::string> into;
};

/// Follows an op of step `at` along a chain, in which each step is the parent of the next, until no
/// illegal op of its name is left of it. Nothing if one is left at the end. It reads the steps'
/// snapshots, so it is for a background thread.
std::optional<Lowering> loweringOf(const std::vector<StepPtr> &chain, size_t at, uint32_t op,
                                   const proto::Target &target);

} // namespace stepwell
