// Finds what it is about an op that keeps the user's passes from lowering it.
#include "core/explain/causes/Experiment.h"
#include "core/ir/Types.h"

#include <format>

namespace stepwell {
namespace {

std::string hexadecimal(std::string_view text) {
  std::string digits;
  for (unsigned char byte : text)
    digits += std::format("{:02x}", byte);
  return digits;
}

class OpTrials {
public:
  explicit OpTrials(Experiment &experiment)
      : experiment(experiment), inquiry(experiment.inquiry), snapshot(inquiry.snapshot),
        op(experiment.op), name(inquiry.name(op)), operands(opAt(snapshot, op).operands()) {}

  bool explainBySizes(const Ops &ops) {
    // A size of 1 comes last, since it lets many an op be folded away.
    std::vector<int64_t> sizes;
    bool dynamic = false;
    for (const uint32_t value : inquiry.flow.values(op))
      for (const int64_t size : partsOf(snapshot, value).shape) {
        dynamic = dynamic || size < 0;
        if (size > 1 && sizes.size() < 3 && std::ranges::count(sizes, size) == 0)
          sizes.push_back(size);
      }
    if (!dynamic)
      return false;
    sizes.insert(sizes.end(), {8, 1});
    const Trial closed = firstValid("", sizes).first;
    std::vector<DecidingSize> deciding;
    for (int operand = 0; operand < operands.size(); ++operand) {
      const std::vector<int64_t> shape = partsOf(snapshot, operands[operand]).shape;
      for (int dimension = 0; std::cmp_less(dimension, shape.size()); ++dimension)
        if (shape[dimension] < 0 && closed.result != Trial::Result::Reproduced)
          if (const auto [trial, size] =
                  firstValid(std::format("operand={} dimension={}", operand, dimension), sizes);
              trial.passed())
            deciding.push_back({operands[operand], dimension, size});
    }
    if (!closed.passed() && deciding.empty())
      return false;
    concludeDynamicShapes(inquiry, ops, Confidence::Trial,
                          deciding.empty() ? std::nullopt : std::optional(deciding.back()));
    return true;
  }

  std::optional<Cause> findType() {
    std::set<std::string> elements;
    for (const uint32_t value : inquiry.flow.values(op))
      elements.emplace(partsOf(snapshot, value).element);
    for (const std::string &element : elements)
      for (const std::string other : {"f32", "i32"}) {
        const std::string family = element.substr(0, element.find('<'));
        if (element == other ||
            !experiment.withOp(std::format("retype={} to={}", family, other)).passed())
          continue;
        const bool isHalf = element == "f16" || element == "bf16";
        return Cause{
            .kind = "element-type",
            .confidence = Confidence::Trial,
            .title = "Ops on " + (element.size() > 20 ? family : element),
            .explanation =
                std::format("The same ops get through these passes on {}, but not on {}. "
                            "Cast to that type around them in the model.",
                            other, element),
            .python =
                !inquiry.isTensorFlow() ? ""
                : isHalf
                    ? "keras.mixed_precision.set_global_policy(\"float32\")  # then build the model"
                    : std::format("y = tf.cast(op(tf.cast(x, tf.{}32)), x.dtype)",
                                  other == "f32" ? "float" : "int")};
      }
    return std::nullopt;
  }

  std::optional<Cause> findConstant() {
    for (int operand = operands.size() - 1; operand >= 0; --operand) {
      const TypeParts type = partsOf(snapshot, operands[operand]);
      const bool isSizeOrAxis = type.tensor && !type.isDynamic() && type.shape.size() <= 2 &&
                                (type.element == "i32" || type.element == "i64");
      const bool isConstant =
          std::ranges::all_of(inquiry.flow.makers(operands[operand]),
                              [&](uint32_t maker) { return opAt(snapshot, maker).constant(); });
      // An op of one operand would be folded, which shows nothing.
      if (!isSizeOrAxis || operands.size() < 2 || isConstant ||
          std::ranges::none_of(std::array{1, 0}, [&](int fill) {
            return experiment.withOp(std::format("operand={} fill={}", operand, fill)).passed();
          }))
        continue;
      const std::vector<std::string> inputs = inquiry.flow.inputsBehind(operands[operand]);
      Cause cause{
          .kind = "needs-constant",
          .confidence = Confidence::Trial,
          .title = std::format("{} needs a constant as its operand {}", name, operand),
          .explanation = std::format(
              "The same op gets through these passes with a constant there. Here the operand {}",
              inputs.empty() ? "is computed, though from no input's values. Fixed shapes, shape "
                               "inference and canonicalize may make it a constant."
                             : std::format("comes from the values of {}. Write a number in the "
                                           "model instead.",
                                           listed(inputs)))};
      if (inputs.size() == 1)
        cause.remedies = {{"Or fix the input", Setting::Constant, inputs[0] + "=VALUE"}};
      return cause;
    }
    return std::nullopt;
  }

  std::optional<Cause> findAttribute() {
    const auto &attributes = opAt(snapshot, op).attributes();
    for (int i = 0; i < attributes.size(); i += 2) {
      const std::string &attribute = stringAt(snapshot, attributes[i]);
      const std::string &value = stringAt(snapshot, attributes[i + 1]);
      if (attribute.find_first_of(" {}\"'(),") != std::string::npos)
        continue;
      for (const std::string &other : alternatives(attribute, value))
        if (experiment
                .withOp(std::format("attribute={}{}", attribute,
                                    other.empty() ? "" : " value=" + hexadecimal(other)))
                .passed())
          return Cause{.kind = "attribute",
                       .confidence = Confidence::Trial,
                       .title = std::format("{} with {} = {}", name, attribute, leading(value, 60)),
                       .explanation = std::format(
                           "The same op gets through these passes {}. Change the layer's "
                           "setting in the model if you can, which changes what it computes, or "
                           "look for another lowering.",
                           other.empty() ? "without this attribute"
                                         : std::format("with {} = {}", attribute, other))};
    }
    return std::nullopt;
  }

  std::optional<Cause> findInnerOp() {
    constexpr size_t mostTried = 24;
    const SnapshotPtr alone = experiment.subject->snapshot;
    uint32_t outer = 0;
    while (outer < opCount(*alone) && opName(*alone, outer) != name)
      ++outer;
    for (uint32_t inner = outer + 1;
         outer < opCount(*alone) &&
         inner < std::min<size_t>(opAt(*alone, outer).end(), outer + mostTried);
         ++inner) {
      const proto::Op &row = opAt(*alone, inner);
      if (row.terminator() || row.constant() || row.implicit() || row.result_count() == 0)
        continue;
      const Trial trial = experiment.from(inquiry.probe.without(experiment.subject, inner));
      if (trial.passed())
        return Cause{.kind = "inner-op",
                     .confidence = Confidence::Trial,
                     .title = std::format("{} within {}", opName(*alone, inner), name),
                     .explanation = std::format(
                         "Without the {} in its body, the same {} gets through these passes. Lower "
                         "that op first, or write the body without it.",
                         opName(*alone, inner), name)};
    }
    return std::nullopt;
  }

private:
  /// The trial with the first size that gives valid IR, or that passes.
  std::pair<Trial, int64_t> firstValid(const std::string &where,
                                       const std::vector<int64_t> &sizes) {
    std::pair<Trial, int64_t> first;
    for (const int64_t size : sizes) {
      if (size == 1 && first.first.run)
        break;
      Trial trial = experiment.withOp(std::format("close-shapes size={} {}", size, where));
      if (trial.passed())
        return {std::move(trial), size};
      if (!first.first.run)
        first = {std::move(trial), size};
      if (first.first.result == Trial::Result::Reproduced)
        break;
    }
    return first;
  }

  /// Values that other ops of this name have had, the usual opposites, and none at all.
  std::vector<std::string> alternatives(const std::string &attribute, const std::string &value) {
    static const std::map<std::string, std::string> opposites{{"true", "false"},
                                                              {"false", "true"},
                                                              {R"("NCHW")", R"("NHWC")"},
                                                              {R"("NCDHW")", R"("NDHWC")"},
                                                              {R"("SAME")", R"("VALID")"},
                                                              {R"("SYMMETRIC")", R"("REFLECT")"},
                                                              {R"("BICUBIC")", R"("BILINEAR")"}};
    std::vector<std::string> values;
    if (auto opposite = opposites.find(value); opposite != opposites.end())
      values.push_back(opposite->second);
    const SnapshotPtr modelHeld = inquiry.outcome.root->snapshot;
    const proto::Snapshot &model = *modelHeld;
    for (uint32_t other = 0; other < opCount(model) && values.size() < 3; ++other)
      if (std::string seen(opName(model, other) == name ? attributeOf(model, other, attribute)
                                                        : "");
          !seen.empty() && seen != value && std::ranges::count(values, seen) == 0)
        values.push_back(seen);
    values.emplace_back();
    return values;
  }

  Experiment &experiment;
  Inquiry &inquiry;
  const proto::Snapshot &snapshot;
  const uint32_t op;
  const std::string &name;
  const google::protobuf::RepeatedField<uint32_t> &operands;
};

} // namespace

bool explainBySizes(Experiment &experiment, const Ops &ops) {
  return OpTrials(experiment).explainBySizes(ops);
}

std::optional<Cause> varyOp(Experiment &experiment) {
  OpTrials trials(experiment);
  for (auto find : {&OpTrials::findConstant, &OpTrials::findAttribute, &OpTrials::findType,
                    &OpTrials::findInnerOp})
    if (std::optional<Cause> cause = (trials.*find)())
      return cause;
  return std::nullopt;
}

} // namespace stepwell
