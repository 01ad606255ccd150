// What ops came from and what they become, along a chain of steps. The engine's own record goes
// first; where a pass dropped an op's location, the diff's matching stands in.
#include "core/workspace/Lineage.h"

#include "core/base/Text.h"
#include "core/ir/Ops.h"

#include <set>

namespace stepwell {

static void sortAndMerge(OpSet &ops) {
  std::ranges::sort(ops);
  ops.erase(std::ranges::unique(ops).begin(), ops.end());
}

OpSet descendantsOf(const Step &step, const OpSet &ofParent) {
  if (!step.diff || ofParent.empty())
    return ofParent;
  std::vector<bool> chosen(opCount(*step.parent->snapshot));
  for (uint32_t op : ofParent)
    chosen[op] = true;
  auto isChosen = [&](uint32_t op) { return op < chosen.size() && chosen[op]; };
  const SnapshotPtr snapshot = step.snapshot;
  OpSet descendants;
  for (uint32_t op = 0; op < opCount(*snapshot); ++op) {
    const auto &from = opAt(*snapshot, op).from();
    if (from.empty() ? isChosen(opBefore(*step.diff, op)) : std::ranges::any_of(from, isChosen))
      descendants.push_back(op);
  }
  return descendants;
}

OpSet ancestorsOf(const Step &step, const OpSet &ops) {
  if (!step.diff)
    return ops;
  const SnapshotPtr snapshot = step.snapshot;
  OpSet ancestors;
  for (uint32_t op : ops) {
    const auto &from = opAt(*snapshot, op).from();
    ancestors.insert(ancestors.end(), from.begin(), from.end());
    if (uint32_t matched = from.empty() ? opBefore(*step.diff, op) : noIndex; matched != noIndex)
      ancestors.push_back(matched);
  }
  sortAndMerge(ancestors);
  return ancestors;
}

std::vector<OpSet> traceOps(const std::vector<StepPtr> &chain, size_t at, const OpSet &ops) {
  std::vector<OpSet> trace(chain.size());
  sortAndMerge(trace[at] = ops);
  for (size_t index = at; index > 0; --index)
    trace[index - 1] = ancestorsOf(*chain[index], trace[index]);
  for (size_t index = at + 1; index < chain.size(); ++index)
    trace[index] = descendantsOf(*chain[index], trace[index - 1]);
  return trace;
}

std::vector<OpSet> traceLayer(const std::vector<StepPtr> &chain, std::string_view layer) {
  const std::string part = "/" + std::string(layer) + "/";
  std::vector<OpSet> trace(chain.size());
  for (size_t index = 0; index < chain.size(); ++index) {
    if (index > 0)
      trace[index] = descendantsOf(*chain[index], trace[index - 1]);
    const SnapshotPtr held = chain[index]->snapshot;
    const proto::Snapshot &snapshot = *held;
    if (index > 0 && !chain[index]->diff)
      continue;
    std::map<uint32_t, bool> within;
    for (uint32_t op = 0; op < opCount(snapshot); ++op) {
      auto [known, added] = within.try_emplace(opAt(snapshot, op).layer());
      if (added)
        known->second =
            ("/" + std::string(nodeNameOf(snapshot, op)) + "/").find(part) != std::string::npos;
      if (known->second)
        trace[index].push_back(op);
    }
    sortAndMerge(trace[index]);
  }
  return trace;
}

std::vector<std::string> layerNames(const proto::Snapshot &snapshot) {
  std::set<std::string> names;
  for (const proto::Op &op : snapshot.ops()) {
    const std::vector<std::string> parts = split(mainNodeOf(stringAt(snapshot, op.layer())), '/');
    names.insert(parts.begin(), parts.end() - (parts.size() > 1 ? 1 : 0));
  }
  names.erase("");
  return {names.begin(), names.end()};
}

} // namespace stepwell
