// Gathers ops into few enough groups to draw.
#include "core/analysis/graph/Grouping.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace stepwell {
namespace {

constexpr size_t deepestScope = 8;

/// The first `depth` parts of a layer's name, but never the last, which names the node itself.
std::string_view scopeOf(std::string_view layer, size_t depth) {
  size_t end = 0;
  for (size_t part = 0; part < depth; ++part) {
    const size_t slash = layer.find('/', end + 1);
    if (slash == std::string_view::npos)
      break;
    end = slash;
  }
  return layer.substr(0, end);
}

/// Gives up, with too many groups, as soon as they exceed the limit. Neighbours without a scope
/// share a group.
std::vector<OpGroup> byScope(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                             size_t depth, size_t limit) {
  std::vector<OpGroup> groups;
  std::unordered_map<std::string_view, size_t> indices;
  size_t index = 0;
  for (const uint32_t op : ops) {
    const std::string_view scope = scopeOf(nodeNameOf(snapshot, op), depth);
    if (!scope.empty())
      index = indices.emplace(scope, groups.size()).first->second;
    else if (groups.empty() || !groups[index].title.empty())
      index = groups.size();
    if (index == groups.size())
      groups.push_back({std::string(scope.substr(scope.rfind('/') + 1)), {}});
    groups[index].ops.push_back(op);
    if (groups.size() > limit)
      break;
  }
  return groups;
}

std::vector<OpGroup> byRuns(const std::vector<uint32_t> &ops, size_t length) {
  std::vector<OpGroup> groups;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (i % length == 0)
      groups.emplace_back();
    groups.back().ops.push_back(ops[i]);
  }
  return groups;
}

/// A few neighbours with no scope, like a module's functions, say more as themselves.
std::vector<OpGroup> withLooseOps(const std::vector<OpGroup> &groups, size_t limit) {
  constexpr size_t few = 8;
  std::vector<OpGroup> split;
  for (const OpGroup &group : groups) {
    if (group.title.empty() && group.ops.size() <= few)
      std::ranges::move(byRuns(group.ops, 1), std::back_inserter(split));
    else
      split.push_back(group);
  }
  return split.size() <= limit ? split : groups;
}

/// Names the groups that have no scope by their lines.
std::vector<OpGroup> titled(const proto::Snapshot &snapshot, std::vector<OpGroup> groups) {
  for (OpGroup &group : groups)
    if (group.title.empty())
      group.title = "lines " + std::to_string(opAt(snapshot, group.ops.front()).first_line() + 1) +
                    "-" + std::to_string(opAt(snapshot, group.ops.back()).last_line() + 1);
  return groups;
}

/// Partitions the ops by the outermost scope that tells at least two layers apart, or by a deeper
/// one while a single group holds most of them. Empty if that gives nothing within the limit.
std::vector<OpGroup> groupByLayer(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                                  size_t limit) {
  for (size_t depth = 1; depth <= deepestScope; ++depth) {
    std::vector<OpGroup> groups = byScope(snapshot, ops, depth, limit);
    if (groups.size() > limit)
      break;
    auto isLayer = [](const OpGroup &group) { return !group.title.empty(); };
    auto holdsMost = [&](const OpGroup &group) { return 4 * group.ops.size() > 3 * ops.size(); };
    if (std::ranges::count_if(groups, isLayer) > 1 && std::ranges::none_of(groups, holdsMost))
      return titled(snapshot, withLooseOps(groups, limit));
  }
  return {};
}

} // namespace

std::vector<OpGroup> groupOps(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                              Granularity grain) {
  const size_t limit = grain.nodeLimit;
  if (ops.size() > grain.layersAbove)
    if (std::vector<OpGroup> layers = groupByLayer(snapshot, ops, limit); !layers.empty())
      return layers;
  if (ops.size() <= limit)
    return byRuns(ops, 1);
  std::vector<OpGroup> finest;
  for (size_t depth = 1; depth <= deepestScope; ++depth) {
    std::vector<OpGroup> groups = byScope(snapshot, ops, depth, limit);
    if (groups.size() > limit)
      break;
    finest = std::move(groups);
  }
  if (finest.size() > 1)
    return titled(snapshot, std::move(finest));
  // Few long runs keep the edges between them few, and each run still fits a level of its own.
  const auto balanced = static_cast<size_t>(2 * std::sqrt(static_cast<double>(ops.size())));
  const size_t length = std::max(std::min(balanced, limit / 2), (ops.size() + limit - 1) / limit);
  return titled(snapshot, byRuns(ops, length));
}

} // namespace stepwell
