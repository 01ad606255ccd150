// The causes for which a pipeline did not reach its target.
#pragma once

#include "core/analysis/Legality.h"
#include "core/base/Note.h"
#include "core/base/Text.h"
#include "core/pipeline/Entry.h"

#include <array>

namespace stepwell {

/// One reason, and the ops that it holds up.
struct Cause {
  /// A name that programs can rely on: "read-only-variables". docs/causes.md lists them.
  std::string kind;
  std::string title;
  /// Two or three plain sentences that a newcomer can act on.
  std::string explanation;
  /// Ops of the last step's snapshot. Empty if the fault is the pipeline's alone.
  std::vector<Blocker> blockers{};
  /// What the pass itself said about these ops, shortened. May be empty.
  std::string message{};
  /// Further evidence, a line each: the step that should have removed the ops, the patterns tried.
  std::vector<std::string> details{};
  /// They go with the explanation.
  std::vector<Remedy> remedies{};
  /// Passes that were seen to remove these ops, which is where the search for a fix starts.
  Pipeline removers{};
};

/// No pass could lower its ops, so the most that a fix can do is to leave them out.
inline bool hasNoLowering(const Cause &cause) {
  return matchesAny(std::array{"lookup-table", "host-op", "custom-op", "string-type"}, cause.kind);
}

struct Diagnosis {
  /// The most fundamental first. Empty if the target was reached.
  std::vector<Cause> causes;
};

} // namespace stepwell
