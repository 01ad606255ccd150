// Keeps the time of a layout within bounds.
#include "core/layout/Effort.h"

#include <algorithm>
#include <numeric>

namespace stepwell {
namespace {

// dot's time grows faster than the number of ranks that edges pass without ending there. Past the
// first of these bounds labels get no room, and past the second the longest edges get no route.
constexpr int mostPassesWithLabels = 500;
constexpr int mostPasses = 2500;

/// For each edge, about how many ranks it will pass.
std::vector<int> passesOf(const proto::LayoutRequest &request) {
  const int count = request.boxes_size();
  std::vector<std::vector<uint32_t>> below(count);
  std::vector<int> above(count);
  for (const auto &edge : request.edges())
    if (!edge.back()) {
      below[edge.from()].push_back(edge.to());
      ++above[edge.to()];
    }
  std::vector<int> ranks(count);
  std::vector<int> waiting = above;
  std::vector<uint32_t> ready;
  // The second round enters each cycle at its first box.
  for (const bool force : {false, true})
    for (int start = 0; start < count; ++start) {
      if (waiting[start] == 0 || (force && waiting[start] > 0))
        ready.push_back(start);
      while (!ready.empty()) {
        const uint32_t box = ready.back();
        ready.pop_back();
        waiting[box] = -1;
        for (const uint32_t next : below[box])
          if (waiting[next] > 0) {
            ranks[next] = std::max(ranks[next], ranks[box] + 1);
            if (--waiting[next] == 0)
              ready.push_back(next);
          }
      }
    }
  // A box that nothing enters sinks to just above its first user.
  for (int box = 0; box < count; ++box)
    if (above[box] == 0 && !below[box].empty())
      ranks[box] =
          ranks[std::ranges::min(below[box], {}, [&](uint32_t b) { return ranks[b]; })] - 1;
  std::vector<int> passes;
  for (const auto &edge : request.edges())
    passes.push_back(std::max(std::abs(ranks[edge.to()] - ranks[edge.from()]) - 1, 0));
  return passes;
}

} // namespace

std::vector<bool> boundEffort(proto::LayoutRequest &request) {
  const std::vector<int> passes = passesOf(request);
  std::vector<int> shortestFirst(passes.size());
  std::iota(shortestFirst.begin(), shortestFirst.end(), 0);
  std::ranges::stable_sort(shortestFirst, {}, [&](int edge) { return passes[edge]; });
  std::vector<bool> routed(passes.size());
  long total = 0;
  for (const int edge : shortestFirst)
    routed[edge] = (total += passes[edge]) <= mostPasses;
  if (total > mostPassesWithLabels)
    for (auto &edge : *request.mutable_edges())
      edge.clear_label();
  return routed;
}

} // namespace stepwell
