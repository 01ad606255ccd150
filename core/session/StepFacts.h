// All that the views need to know about one step, worked out once.
#pragma once

#include "core/analysis/Legality.h"
#include "core/analysis/Metadata.h"
#include "core/analysis/diff/Diff.h"
#include "core/ir/Listing.h"
#include "core/workspace/Step.h"

#include <map>
#include <optional>

namespace stepwell {

enum class OpMark : uint8_t {
  None,
  Lacking, ///< It lacks the metadata that is being audited.
  Illegal, ///< The target does not allow it.
  Blamed,  ///< An error of the step's pass points at it, or the chosen runtime refuses it.
};

/// Why a TFLite runtime refuses an operator, by the name of its first output.
using Refusals = std::map<std::string, std::string>;

/// Immutable, and safe to share between threads. Takes time linear in the step's ops.
struct StepFacts {
  StepFacts(StepPtr step, const proto::Target *target, const Refusals &refusals = {},
            std::optional<MetadataField> audited = {});

  /// A blocker has one origin more than this at most, which tells that there are others.
  static constexpr size_t originsShown = 3;

  const proto::Snapshot &snapshot() const { return *shown; }
  /// The ops of this step that a diagnostic points at.
  std::vector<uint32_t> opsOf(const proto::Diagnostic &diagnostic) const;

  StepPtr step;
  const proto::Target *target; ///< May be null.
  std::optional<MetadataField> audited;
  /// The snapshots of the step and, if it has a diff, of its parent. They stay in memory with this.
  SnapshotPtr shown, before;
  Listing listing;
  /// The text of the step before, if this one has a diff.
  std::optional<Listing> previous;
  std::vector<Blocker> blockers;
  size_t illegalCount = 0;
  std::map<uint32_t, std::string> refused; ///< The reason, by op.
  std::vector<OpMark> marks;               ///< By op.
  std::vector<OpChange> changes;           ///< By op.
  /// By line, the op to mark there, or noIndex. An implicit op is marked on its parent's line.
  std::vector<uint32_t> markedOps;

private:
  /// By op of the step before, what it became. Kept only if there are diagnostics to place.
  std::vector<uint32_t> successors;
};

using StepFactsPtr = std::shared_ptr<const StepFacts>;

/// What an op of one step was or became in another, of which one follows from the other. noIndex
/// if the op has no counterpart there.
uint32_t followOp(const StepPtr &from, uint32_t op, const StepPtr &to);

} // namespace stepwell
