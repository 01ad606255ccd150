// Traces each dynamic dimension back to where it starts.
#include "core/explain/causes/Inquiry.h"
#include "core/ir/Types.h"
#include "core/plan/InputSteps.h"

#include <format>

namespace stepwell {
namespace {

constexpr int anyDimension = -1;
using Dimension = std::pair<uint32_t, int>; ///< Of a value; anyDimension if it is unranked.
using DimensionInCall = std::pair<ValueInCall, int>;

class Tracer {
public:
  explicit Tracer(const Flow &flow) : flow(flow) {}

  std::set<Dimension> originsOf(uint32_t op) {
    std::set<Dimension> found;
    for (uint32_t value : flow.values(op))
      for (const Dimension &dimension : openDimensions(value))
        found.merge(trace({ValueInCall{value}, dimension.second}));
    return found;
  }

  std::set<Dimension> originsOf(const DecidingSize &deciding) {
    return trace({ValueInCall{deciding.value}, deciding.dimension});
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
  std::vector<DimensionInCall> predecessors(const DimensionInCall &of) const {
    const auto &[reached, index] = of;
    std::vector<ValueInCall> pending = flow.sources(reached);
    if (pending.empty())
      pending = valuesBehind(reached);
    std::vector<DimensionInCall> inPlace, any;
    std::set<ValueInCall> seen;
    while (!pending.empty()) {
      const ValueInCall operand = std::move(pending.back());
      pending.pop_back();
      if (!seen.insert(operand).second)
        continue;
      const TypeParts type = typeOf(operand.value);
      for (const Dimension &dimension : openDimensions(operand.value)) {
        any.emplace_back(operand, dimension.second);
        if (dimension.second == index && type.shape.size() == typeOf(reached.value).shape.size())
          inPlace.push_back(any.back());
      }
      // A short list of sizes carries the dynamic dimension of the tensor that it was taken from.
      if (!type.isDynamic() && type.shape.size() <= 1 &&
          !isBlockArgument(flow.snapshot, operand.value) &&
          (type.element == "index" || type.element == "i32" || type.element == "i64"))
        for (const ValueInCall &root : flow.roots(operand))
          std::ranges::copy(flow.operandsBehind(root), std::back_inserter(pending));
    }
    return inPlace.empty() ? any : inPlace;
  }

  /// An op's results and the arguments of its regions come from its operands. The regions of a
  /// conditional take no arguments, so what they yield counts too.
  std::vector<ValueInCall> valuesBehind(const ValueInCall &of) const {
    std::vector<ValueInCall> values = flow.operandsBehind(of);
    const uint32_t owner = valueAt(flow.snapshot, of.value).owner();
    const proto::Op &op = opAt(flow.snapshot, owner);
    if (op.argument_count() == 0)
      for (const uint32_t child : childrenOf(flow.snapshot, owner))
        if (const proto::Op &row = opAt(flow.snapshot, child);
            row.terminator() && std::cmp_equal(row.operands_size(), op.result_count()))
          values.push_back({row.operands(static_cast<int>(of.value - op.first_value())), of.calls});
    return values;
  }

  /// Ops are visited in order, so the walk soon meets what an earlier one has found.
  std::set<Dimension> trace(const DimensionInCall &start) {
    std::set<Dimension> origins;
    std::set<DimensionInCall> seen{start};
    for (std::vector<DimensionInCall> pending{start}; !pending.empty();) {
      const DimensionInCall dimension = std::move(pending.back());
      pending.pop_back();
      if (auto cached = known.find(dimension); cached != known.end()) {
        origins.insert(cached->second.begin(), cached->second.end());
        continue;
      }
      const std::vector<DimensionInCall> before = predecessors(dimension);
      if (before.empty())
        origins.emplace(dimension.first.value, dimension.second);
      std::ranges::copy_if(before, std::back_inserter(pending),
                           [&](const DimensionInCall &next) { return seen.insert(next).second; });
    }
    return known[start] = origins;
  }

  const Flow &flow;
  std::map<DimensionInCall, std::set<Dimension>> known;
};

/// Pins the one dimension if its size is known, and else every input.
std::optional<Lead> pinningLead(const Inquiry &inquiry, const Dimension &origin, int64_t size) {
  if (size == 0) {
    Lead lead{planGuessedShapes(*inquiry.probe.workspace().model(), 1)};
    const Pipeline &pipeline = inquiry.outcome.pipeline;
    if (!pipeline.empty() && pinsShapes(pipeline[0]))
      lead.replaced = 0;
    return lead.passes.empty() ? std::nullopt : std::optional(lead);
  }
  std::vector<std::string> sizes;
  for (const int64_t own : partsOf(inquiry.snapshot, origin.first).shape)
    sizes.push_back(std::cmp_equal(sizes.size(), origin.second) ? std::to_string(size)
                    : own < 0                                   ? "?"
                                                                : std::to_string(own));
  return Lead{{PassSpec{.name = pinShapesPass,
                        .options = std::format("inputs={}={}", inquiry.flow.inputName(origin.first),
                                               join(sizes, "x"))}}};
}

Cause ofInput(const Inquiry &inquiry, const Dimension &origin, int64_t size) {
  const auto [value, index] = origin;
  const std::string input = inquiry.flow.inputName(value);
  Cause cause{
      .kind = "open-shape",
      .title = index == anyDimension
                   ? std::format("The input '{}' has no rank", input)
                   : std::format("Dimension {} of the input '{}' is dynamic", index, input),
      .explanation = std::format(
          "The input is a {}, and these ops inherit its dynamic sizes. {} Shape inference carries "
          "a pinned shape through the model.",
          valueType(inquiry.snapshot, value),
          size > 0 ? std::format("They get through with this one size fixed, as at {}.", size)
                   : "The lowering needs them in advance."),
      .remedies = {{"Pin the input's shape", Setting::Input, input + "=SHAPE"}},
      .lead = pinningLead(inquiry, origin, size)};
  std::vector<std::string> sizes;
  for (const int64_t own : partsOf(inquiry.snapshot, value).shape)
    sizes.push_back(own >= 0                              ? std::to_string(own)
                    : size == 0                           ? "SIZE"
                    : std::cmp_equal(sizes.size(), index) ? std::to_string(size)
                                                          : "None");
  if (inquiry.isTensorFlow() && index != anyDimension)
    cause.python =
        std::format("tf.TensorSpec([{}], dtype)  # in the input_signature", join(sizes, ", "));
  return cause;
}

/// The stock pass that infers the shapes of this op's dialect; empty if there is none.
std::string inferenceFor(std::string_view op) {
  return dialectOf(op) == "tosa" ? "tosa-infer-shapes"
         : dialectOf(op) == "tf" ? "tf-shape-inference"
                                 : "";
}

Cause ofOp(const Inquiry &inquiry, const Dimension &origin) {
  const auto [value, index] = origin;
  const uint32_t owner = valueAt(inquiry.snapshot, value).owner();
  const std::string &layer = originOf(inquiry.snapshot, owner);
  const std::string place = inquiry.name(owner) + (layer.empty() ? "" : " at " + layer);
  Cause cause{.kind = index == anyDimension ? "unranked-result" : "open-shape",
              .title = index == anyDimension
                           ? std::format("The result of {} has no rank", place)
                           : std::format("Dimension {} of {} is dynamic", index, place),
              .explanation = "The op's operands have fixed shapes, but its result does not. "};
  const Pipeline &pipeline = inquiry.outcome.pipeline;
  const size_t ran = inquiry.failed() ? inquiry.lastEntry() : pipeline.size();
  const std::string inference = inferenceFor(inquiry.name(owner));
  if (!inference.empty() &&
      std::none_of(
          pipeline.begin(), pipeline.begin() + static_cast<ptrdiff_t>(ran),
          [&](const Entry &entry) { return entry.enabled && entry.name() == inference; })) {
    cause.explanation += std::format("No shape inference has run. Put {} in front.", inference);
    const size_t lowering = std::min(inquiry.findRole(proto::Role::LOWERS).value_or(ran), ran);
    cause.lead = {{underAnchor({.name = inference}, *inquiry.catalogue.find(inference))}, lowering};
    return cause;
  }
  std::vector<std::string> inputs;
  for (const uint32_t operand : opAt(inquiry.snapshot, owner).operands())
    for (const std::string &input : inquiry.flow.inputsBehind(operand))
      addOnce(inputs, "'" + input + "'");
  if (inputs.empty() || index == anyDimension) {
    cause.explanation += "Stepwell does not know why no pass has worked it out.";
    return cause;
  }
  cause.explanation += std::format(
      "The op works on the values of the input {}, so the size can differ from call to call. Give "
      "it a fixed size in the model, such as a constant length, a mask or padding, or cut the "
      "graph before it.",
      listed(inputs));
  if (layer.find("SequenceMask") != std::string::npos)
    cause.python = "mask = tf.sequence_mask(lengths, maxlen=LONGEST)";
  return cause;
}

} // namespace

void concludeDynamicShapes(Inquiry &inquiry, const Ops &ops, Confidence confidence,
                           std::optional<DecidingSize> deciding) {
  Tracer tracer(inquiry.flow);
  std::map<Dimension, Ops> byOrigin;
  if (deciding)
    for (const Dimension &origin : tracer.originsOf(*deciding))
      byOrigin[origin] = ops;
  else
    for (uint32_t op : std::set(ops.begin(), ops.end()))
      for (const Dimension &origin : tracer.originsOf(op))
        byOrigin[origin].push_back(op);
  for (const auto &[origin, held] : byOrigin) {
    const bool isInput =
        isBlockArgument(inquiry.snapshot, origin.first) &&
        opAt(inquiry.snapshot, valueAt(inquiry.snapshot, origin.first).owner()).parent() == 0;
    // A size found for an op is the input's only if the dimension has stayed where it was.
    const bool keepsSize = deciding && byOrigin.size() == 1 && origin.second == deciding->dimension;
    Cause cause =
        isInput ? ofInput(inquiry, origin, keepsSize ? deciding->size : 0) : ofOp(inquiry, origin);
    cause.confidence = confidence;
    // Where inference has not run at all, every op is an origin, and one cause says it all.
    const auto alike =
        std::ranges::find(inquiry.findings, cause.explanation,
                          [](const Inquiry::Finding &each) { return each.cause.explanation; });
    if (!isInput && alike != inquiry.findings.end())
      cause.title = alike->cause.title;
    // What is read through a handle without a subtype has no shape either.
    if (isInput && partsOf(inquiry.snapshot, origin.first).element == "!tf_type.resource")
      for (const Inquiry::Finding &finding : inquiry.findings)
        if (finding.cause.kind == "bare-resource")
          cause = finding.cause;
    inquiry.conclude(std::move(cause), held);
  }
}

} // namespace stepwell
