// Says of each op that lacks metadata which step is to blame.
#include "core/workspace/Audit.h"

#include "core/ir/Ops.h"
#include "core/workspace/Lineage.h"

#include <format>

namespace stepwell {
namespace {

using Kind = Verdict::Kind;
using Verdicts = std::vector<ByField<Verdict>>;

/// Of an op that lacks the field, in a step that follows another in the same kind of IR.
Verdict verdictOn(const Step &step, uint32_t index, const OpSet &ancestors, MetadataField field,
                  const Verdicts &before) {
  const SnapshotPtr oldHeld = step.parent->snapshot;
  const proto::Snapshot &old = *oldHeld;
  Verdict verdict{Kind::Created, index};
  bool inherited = false;
  for (const uint32_t ancestor : ancestors) {
    const Verdict &earlier = before[ancestor].of(field);
    if (earlier.kind == Kind::Present)
      return {Kind::Lost, index};
    // Parameters and the like never had any to hand down.
    if (metadataRole(old, ancestor) == MetadataRole::Counted &&
        (!inherited || (earlier.kind == Kind::Lost && verdict.kind != Kind::Lost))) {
      verdict = earlier;
      inherited = true;
    }
  }
  return verdict;
}

StepAudit audit(const StepPtr &step, uint32_t index, const StepAudit *previous) {
  const SnapshotPtr held = step->snapshot;
  const proto::Snapshot &snapshot = *held;
  const bool converted = previous && isHlo(*previous->step->snapshot) != isHlo(snapshot);
  const bool midway = !attributeOf(snapshot, 0, "optimized").empty() ||
                      !attributeOf(snapshot, 0, "fragment").empty();
  StepAudit result{.step = step};
  Verdicts verdicts(opCount(snapshot));
  for (uint32_t op = 0; op < verdicts.size(); ++op) {
    const MetadataRole role = metadataRole(snapshot, op);
    result.counted += role == MetadataRole::Counted ? 1 : 0;
    result.apart += role == MetadataRole::Apart ? 1 : 0;
    std::optional<OpSet> ancestors;
    for (const MetadataField field : fieldsOf(snapshot)) {
      if (hasField(opAt(snapshot, op), field)) {
        result.with.of(field) += role == MetadataRole::Counted ? 1 : 0;
      } else if (!previous || converted) {
        verdicts[op].of(field) = {midway ? Kind::Unknown : Kind::NeverHad, index};
      } else {
        if (!ancestors)
          ancestors = ancestorsOf(*step, {op});
        verdicts[op].of(field) = verdictOn(*step, index, *ancestors, field, *previous->verdicts);
      }
    }
  }
  result.verdicts = std::make_shared<const Verdicts>(std::move(verdicts));
  return result;
}

} // namespace

std::vector<StepAudit> auditSteps(const std::vector<StepPtr> &chain) {
  std::vector<StepAudit> audits;
  audits.reserve(chain.size());
  for (const StepPtr &step : chain) {
    const StepAudit *previous = audits.empty() ? nullptr : &audits.back();
    audits.push_back(previous && !step->diff ? *previous : audit(step, audits.size(), previous));
    audits.back().step = step;
  }
  return audits;
}

std::string shareText(const StepAudit &audit, MetadataField field) {
  const uint64_t with = audit.with.of(field);
  if (audit.counted == 0)
    return "-";
  return std::format("{}%", std::max<uint64_t>(with * 100 / audit.counted, with > 0 ? 1 : 0));
}

std::string_view toText(Verdict::Kind kind) {
  constexpr std::array<std::string_view, 5> words{"present", "never_had", "lost", "created",
                                                  "unknown"};
  return words.at(static_cast<size_t>(kind));
}

std::string verdictText(const Verdict &verdict, const std::vector<StepAudit> &audits) {
  const Step &step = *audits[verdict.step].step;
  const std::string place = std::format("{} (step {})", step.pass.name, verdict.step);
  switch (verdict.kind) {
  case Kind::Present:
    return "present";
  case Kind::NeverHad:
    return isHlo(*step.snapshot) ? "never had it: the bridge gave it none" : "never had it";
  case Kind::Lost:
    return "lost in " + place;
  case Kind::Created:
    return "created by " + place;
  case Kind::Unknown:
    break;
  }
  return "missing from the start: open the whole dump folder to see where it went";
}

} // namespace stepwell
