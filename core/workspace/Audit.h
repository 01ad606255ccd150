// Says of each op that lacks metadata which step is to blame.
#pragma once

#include "core/analysis/Metadata.h"
#include "core/workspace/Step.h"

namespace stepwell {

struct Verdict {
  enum class Kind : uint8_t {
    Present,
    NeverHad, ///< It came without, from the importer or from the bridge.
    Lost,     ///< What it came from had the field.
    Created,  ///< A pass made it from nothing that had a counterpart before.
    Unknown,  ///< The first step is from the middle of a compilation, and lacks it already.
  };
  Kind kind = Kind::Present;
  /// The step in which that happened, by its position among those audited.
  uint32_t step = 0;
};

struct StepAudit {
  StepPtr step;
  uint32_t counted = 0;
  uint32_t apart = 0;
  /// How many of the counted ops have each field.
  ByField<uint32_t> with{};
  /// By op. Shared with the step before if nothing changed.
  std::shared_ptr<const std::vector<ByField<Verdict>>> verdicts;
};

/// Each step must be the parent of the next. Linear in all their ops.
std::vector<StepAudit> auditSteps(const std::vector<StepPtr> &chain);

/// "87%". Only all is "100%", and only none "0%".
std::string shareText(const StepAudit &audit, MetadataField field);
/// "never_had", "lost", "created" or "unknown".
std::string_view toText(Verdict::Kind kind);
/// "lost in algsimp (step 12)".
std::string verdictText(const Verdict &verdict, const std::vector<StepAudit> &audits);

} // namespace stepwell
