// Traces each dynamic dimension back to where it starts.
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"

#include <format>

namespace stepwell {
namespace {

constexpr int anyDimension = -1;
using Dimension = std::pair<uint32_t, int>; ///< Of a value; anyDimension if it is unranked.

class Tracer {
public:
  explicit Tracer(const Flow &flow) : flow(flow) {}

  std::set<Dimension> originsOf(uint32_t op) {
    std::set<Dimension> found;
    for (uint32_t value : flow.values(op))
      for (const Dimension &dimension : openDimensions(value))
        found.merge(trace(dimension));
    return found;
  }

private:
  TypeParts typeOf(uint32_t value) const { return partsOf(flow.snapshot, value); }

  std::vector<Dimension> openDimensions(uint32_t value) const {
    const TypeParts type = typeOf(value);
    if (!type.ranked)
      return {{value, anyDimension}};
    std::vector<Dimension> dynamic;
    for (int i = 0; i < static_cast<int>(type.shape.size()); ++i)
      if (type.shape[i] < 0)
        dynamic.emplace_back(value, i);
    return dynamic;
  }

  /// Ops mostly keep a dimension in its place. Where they cannot have, any dynamic one may be it.
  std::vector<Dimension> predecessors(const Dimension &of) const {
    const auto [value, index] = of;
    std::vector<uint32_t> pending;
    if (uint32_t source = flow.source(value); source != noIndex)
      pending = {source};
    else if (!isBlockArgument(flow.snapshot, value))
      pending = operandsBehind(value);
    std::vector<Dimension> inPlace, any;
    std::set<uint32_t> seen;
    while (!pending.empty()) {
      const uint32_t operand = pending.back();
      pending.pop_back();
      if (!seen.insert(operand).second)
        continue;
      const TypeParts type = typeOf(operand);
      for (const Dimension &dimension : openDimensions(operand)) {
        any.push_back(dimension);
        if (dimension.second == index && type.shape.size() == typeOf(value).shape.size())
          inPlace.push_back(dimension);
      }
      // A short list of sizes carries the dynamic dimension of the tensor that it was taken from.
      if (!type.isDynamic() && type.shape.size() <= 1 && !isBlockArgument(flow.snapshot, operand) &&
          (type.element == "index" || type.element == "i32" || type.element == "i64"))
        std::ranges::copy(operandsBehind(flow.root(operand)), std::back_inserter(pending));
    }
    return inPlace.empty() ? any : inPlace;
  }

  std::vector<uint32_t> operandsBehind(uint32_t value) const {
    const auto &operands = opAt(flow.snapshot, valueAt(flow.snapshot, value).owner()).operands();
    return {operands.begin(), operands.end()};
  }

  /// Ops are visited in order, so the walk soon meets what an earlier one has found.
  std::set<Dimension> trace(const Dimension &start) {
    std::set<Dimension> origins, seen{start};
    for (std::vector<Dimension> pending{start}; !pending.empty();) {
      const Dimension dimension = pending.back();
      pending.pop_back();
      if (auto cached = known.find(dimension); cached != known.end()) {
        origins.insert(cached->second.begin(), cached->second.end());
        continue;
      }
      const std::vector<Dimension> before = predecessors(dimension);
      if (before.empty())
        origins.insert(dimension);
      std::ranges::copy_if(before, std::back_inserter(pending),
                           [&](const Dimension &next) { return seen.insert(next).second; });
    }
    return known[start] = origins;
  }

  const Flow &flow;
  std::map<Dimension, std::set<Dimension>> known;
};

Cause describe(const Flow &flow, const Dimension &origin) {
  const auto [value, index] = origin;
  const proto::Snapshot &snapshot = flow.snapshot;
  const uint32_t owner = valueAt(snapshot, value).owner();
  if (isBlockArgument(snapshot, value) && opAt(snapshot, owner).parent() == 0) {
    const std::string input = flow.inputName(value);
    return {.kind = "open-shape",
            .title = index == anyDimension
                         ? std::format("The input '{}' has no rank", input)
                         : std::format("Dimension {} of the input '{}' is dynamic", index, input),
            .explanation = std::format(
                "The input is a {}, and these ops inherit its dynamic sizes. The lowering needs "
                "every size in advance. Shape inference carries a pinned shape through the model.",
                valueType(snapshot, value)),
            .remedies = {{"Pin the input's shape", Setting::Input, input + "=SHAPE"}}};
  }
  const std::string &layer = originOf(snapshot, owner);
  const std::string place = opName(snapshot, owner) + (layer.empty() ? "" : " at " + layer);
  if (index == anyDimension)
    return {"unranked-result", std::format("The result of {} has no rank", place),
            "The op's operands have known shapes, but its result is unranked, and lowerings need "
            "at least the rank. Run shape inference first: tosa-infer-shapes for TOSA, "
            "tf-shape-inference for TensorFlow."};
  return {
      "open-shape", std::format("Dimension {} of {} is dynamic", index, place),
      "The op's operands have fixed shapes, yet this size is dynamic. Either shape inference has "
      "not run, or the size depends on the data, as after Where, Unique or non-max "
      "suppression. In that case use a form with a fixed size, such as a mask or padding, or "
      "cut the graph before it."};
}

} // namespace

void concludeDynamicShapes(Inquiry &inquiry, const Ops &ops) {
  Tracer tracer(inquiry.flow);
  std::map<Dimension, Ops> byOrigin;
  for (uint32_t op : std::set(ops.begin(), ops.end()))
    for (const Dimension &origin : tracer.originsOf(op))
      byOrigin[origin].push_back(op);
  // Where inference has not run at all, every op is an origin, and one cause says it all.
  constexpr size_t mostOfAKind = 3;
  std::map<std::string, std::vector<Cause>> given;
  for (const auto &[origin, held] : byOrigin) {
    Cause cause = describe(inquiry.flow, origin);
    std::vector<Cause> &alike = given[cause.explanation];
    if (alike.size() < mostOfAKind || isBlockArgument(inquiry.snapshot, origin.first))
      alike.push_back(cause);
    inquiry.conclude(alike.back(), held);
  }
}

} // namespace stepwell
