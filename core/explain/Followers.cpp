// Ops that are left only because others are.
#include "core/explain/Followers.h"

#include <format>

namespace stepwell {

static constexpr std::string_view castName = "builtin.unrealized_conversion_cast";

Ops keepersOf(const Inquiry &inquiry, uint32_t op) {
  const proto::Op &row = opAt(inquiry.snapshot, op);
  Ops keepers;
  if (row.terminator())
    keepers.push_back(parentOf(row));
  else if (!row.constant() && inquiry.name(op) != castName)
    return keepers;
  for (uint32_t result : inquiry.flow.results(op))
    std::ranges::copy(inquiry.flow.users(result), std::back_inserter(keepers));
  for (uint32_t operand : row.operands())
    keepers.push_back(valueAt(inquiry.snapshot, operand).owner());
  return keepers;
}

std::map<uint32_t, uint32_t> takeFollowers(Inquiry &inquiry) {
  std::map<uint32_t, uint32_t> leaders;
  for (bool found = true; std::exchange(found, false);)
    for (uint32_t op : inquiry.open)
      for (uint32_t keeper : keepersOf(inquiry, op)) {
        // Only an op with a fate of its own leads, or two could follow each other.
        const bool leads = inquiry.open.contains(keeper) && keepersOf(inquiry, keeper).empty();
        if (!leaders.contains(op) && (leads || leaders.contains(keeper))) {
          leaders[op] = keeper;
          found = true;
        }
      }
  for (auto &[follower, leader] : leaders) {
    while (leaders.contains(leader))
      leader = leaders[leader];
    inquiry.open.erase(follower);
  }
  return leaders;
}

void addFollowers(Inquiry &inquiry, const std::map<uint32_t, uint32_t> &leaders) {
  for (Inquiry::Finding &finding : inquiry.findings) {
    std::set<std::string> keepingCasts;
    for (const auto &[follower, leader] : leaders)
      if (finding.ops.contains(leader)) {
        finding.ops.insert(follower);
        if (inquiry.name(follower) == castName)
          keepingCasts.insert(inquiry.name(leader));
      }
    for (const std::string &op : keepingCasts)
      finding.cause.details.push_back(std::format(
          "The casts are only a symptom: {} keeps them alive, as it still has the old types.", op));
  }
}

void explainCasts(Inquiry &inquiry) {
  const Ops casts = inquiry.take([&](uint32_t op) { return inquiry.name(op) == castName; });
  // While any op is stuck, the casts around the others cannot go either.
  if (!inquiry.findings.empty())
    inquiry.findings.front().ops.insert(casts.begin(), casts.end());
  else if (!casts.empty())
    inquiry.conclude({.kind = "leftover-casts",
                      .title = "Casts that the conversions left",
                      .explanation = "A conversion puts these between the types that it has "
                                     "changed and those that it has not. No illegal op holds on to "
                                     "them, so they should cancel in pairs. End the pipeline with "
                                     "reconcile-unrealized-casts.",
                      .removers = {{.name = "reconcile-unrealized-casts"}}},
                     casts);
}

} // namespace stepwell
