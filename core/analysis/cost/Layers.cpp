// Which of the model's layers the costs and the measured times belong to.
#include "core/analysis/cost/Layers.h"

#include <format>
#include <set>

namespace stepwell::cost {
namespace {

/// A node's scope is its layer.
std::string_view scopeOf(std::string_view node) {
  node = mainNodeOf(node);
  return node.substr(0, node.rfind('/'));
}

/// A scope that holds a whole model, like Caffe2's gpu_0, is no layer.
bool hasOneScope(const proto::Snapshot &snapshot) {
  constexpr size_t mostNodesOfALayer = 8;
  std::set<std::string_view> nodes, scopes;
  for (const proto::Op &op : snapshot.ops())
    if (const std::string &node = stringAt(snapshot, op.layer());
        node.find('/') != std::string::npos && nodes.insert(node).second)
      scopes.insert(scopeOf(node));
  return scopes.size() == 1 && nodes.size() > mostNodesOfALayer;
}

std::string layerNameOf(const Program &program, uint32_t op, bool byNode) {
  const std::string_view node = stringAt(program.snapshot, program.op(op).layer());
  return mainNodeOf(node).empty() ? std::string(originOf(program.snapshot, op))
                                  : std::string(byNode ? node : scopeOf(node));
}

} // namespace

void chargeTimes(const Program &program, const LayerTimes &times, Cost &cost) {
  if (times.empty())
    return;
  auto rank = [&](uint32_t op) {
    return std::tuple(cost.ops[op].macs.value, !cost.ops[op].activationBytes.none(),
                      program.is(op, "func.call llvm.call"), !program.op(op).constant());
  };
  std::map<std::string_view, uint32_t> byNode, byScope;
  auto offer = [&](auto &best, std::string_view name, uint32_t op) {
    uint32_t &held = best.try_emplace(name, op).first->second;
    held = rank(op) > rank(held) ? op : held;
  };
  for (uint32_t op = 1; op < cost.ops.size(); ++op) {
    const proto::Op &row = program.op(op);
    const std::string_view node = originOf(program.snapshot, op);
    offer(byNode, node, op);
    if (row.layer())
      offer(byScope, scopeOf(node), op);
  }
  double elsewhere = 0;
  for (const auto &[node, ms] : times) {
    if (const auto own = byNode.find(node); own != byNode.end())
      cost.ops[own->second].milliseconds += Figure{ms};
    else if (const auto near = byScope.find(scopeOf(node)); near != byScope.end())
      cost.ops[near->second].milliseconds += Figure{ms};
    else
      elsewhere += ms;
  }
  cost.total.milliseconds = Figure{elsewhere};
  if (elsewhere > 0)
    cost.notes.push_back(
        std::format("{} of the time is in no layer of this step.", timeText({elsewhere})));
}

void gatherLayers(const Program &program, Cost &cost) {
  const bool byNode = hasOneScope(program.snapshot);
  std::map<std::string, size_t> rows;
  for (uint32_t op = 0; op < cost.ops.size(); ++op) {
    const OpCost &own = cost.ops[op];
    if (own.macs.none() && own.weightBytes.none() && own.activationBytes.none() &&
        own.milliseconds.none())
      continue;
    std::string name = layerNameOf(program, op, byNode);
    const auto [row, isNew] = rows.emplace(name, cost.layers.size());
    if (isNew)
      cost.layers.push_back({.name = name.empty() ? "(no layer)" : name});
    cost.layers[row->second].ops.push_back(op);
    cost.layers[row->second].cost += own;
    cost.total += own;
  }
  for (LayerCost &layer : cost.layers)
    std::ranges::stable_sort(layer.ops, std::greater{}, [&](uint32_t op) {
      return std::tuple(cost.ops[op].macs.value, cost.ops[op].milliseconds.value,
                        cost.ops[op].weightBytes.value);
    });
}

} // namespace stepwell::cost
