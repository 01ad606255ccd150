// The error by layer where precision was given up, and the reasons that are plain.
#include "core/evaluate/Finding.h"

#include <cmath>
#include <format>

namespace stepwell {
namespace {

/// With fewer steps of the scale than this, little is left of a value.
constexpr double fewSteps = 16;
constexpr size_t mostReasons = 3;
/// Nearly every element is a little off, so only those that are off by this share are shown.
constexpr double grossError = 0.1;

std::string clipping(const OpValue &value, std::span<const Number> wanted) {
  const auto [least, most] = std::ranges::minmax(wanted);
  if (value.array.type() == "f16" && std::max(-least, most) > 65504)
    return std::format("Its values reach {:.3g}, and f16 ends at 65504.", std::max(-least, most));
  if (!value.grid)
    return {};
  const double slack = std::max(2 * value.grid->scale, (value.grid->most - value.grid->least) / 50);
  const auto clipped = std::ranges::count_if(wanted, [&](Number number) {
    return number < value.grid->least - slack || number > value.grid->most + slack;
  });
  if (clipped == 0)
    return {};
  return std::format("Its range is clipped: its scale covers {:.3g} to {:.3g}, and the values run "
                     "from {:.3g} to {:.3g}, with {} of {} outside.",
                     value.grid->least, value.grid->most, least, most, clipped, wanted.size());
}

std::string sharedScale(const OpValue &value, std::span<const Number> wanted) {
  if (!value.grid || value.parts.empty())
    return {};
  size_t inner = 1;
  for (int axis = static_cast<int>(value.axis) + 1; axis < value.array.shape_size(); ++axis)
    inner *= value.array.shape(axis);
  std::vector<size_t> partAt;
  for (size_t part = 0; part < value.parts.size(); ++part)
    partAt.insert(partAt.end(), std::max<int64_t>(value.parts[part], 0), part);
  if (std::ssize(partAt) != value.array.shape(static_cast<int>(value.axis)))
    return {};
  std::vector<Number> largest(value.parts.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    Number &own = largest[partAt[i / inner % partAt.size()]];
    own = std::max(own, std::abs(wanted[i]));
  }
  const Number most = std::ranges::max(largest);
  for (size_t part = 0; part < largest.size(); ++part)
    if (largest[part] > 0 && largest[part] < fewSteps * value.grid->scale &&
        largest[part] * 4 < most)
      return std::format(
          "The concatenation gives all its operands one scale, {:.3g}, for values up "
          "to {:.3g}. Those of operand {} reach only {:.3g}, which is {:.1f} steps of "
          "that scale. Give them as separate outputs, or bring them to one range.",
          value.grid->scale, most, part, largest[part], largest[part] / value.grid->scale);
  return {};
}

} // namespace

std::string narrowingBetween(const proto::Snapshot &before, const proto::Snapshot &after) {
  auto kindsIn = [](const proto::Snapshot &snapshot) {
    std::set<std::string> kinds;
    for (const proto::Value &value : snapshot.values()) {
      const proto::Type &element = typeAt(snapshot, typeAt(snapshot, value.type()).element());
      const std::string &text = stringAt(snapshot, element.text());
      if (text.starts_with("!quant."))
        kinds.insert("quantized integers");
      else if (text == "f16" || text == "bf16" || text == "tf32" || text.starts_with("f8E"))
        kinds.insert(text);
    }
    for (const char *op : {"onnx.QuantizeLinear", "onnx.DequantizeLinear"})
      if (std::ranges::count(snapshot.strings(), op) > 0)
        kinds.insert("quantized integers");
    return kinds;
  };
  const std::set<std::string> had = kindsIn(before);
  for (const std::string &kind : kindsIn(after))
    if (!had.contains(kind))
      return kind;
  return {};
}

void explainLoss(const ValuePairs &pairs, Finding &finding) {
  const std::vector<OpValue> &values = pairs.after.values;
  std::vector<double> errors(values.size());
  // A plain reason counts for more than any growth of the error.
  std::pair<bool, double> gravest(false, 0);
  size_t reasons = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    const OpValue &value = values[index];
    double inherited = 0;
    for (const size_t read : value.reads)
      inherited = std::max(inherited, errors[read]);
    errors[index] = inherited;
    const OpValue *reference = value.name.empty() ? nullptr : pairs.nearestTo(index);
    if (!reference || value.array.data().empty())
      continue;
    const proto::Agreement agreement = compareArrays(value.array, reference->array, {});
    const std::vector<Number> wanted = numbersOf(reference->array);
    proto::LayerError &row = finding.layers.emplace_back();
    row.set_layer(value.layer);
    row.set_op(value.name);
    row.set_relative_l2(errors[index] = agreement.relative_l2());
    row.set_max_error(agreement.max_error());
    const std::string shared = sharedScale(value, wanted);
    row.set_reason(shared.empty() ? clipping(value, wanted) : shared);
    const bool plain = !row.reason().empty();
    if (plain && ++reasons <= mostReasons)
      finding.explanation += std::format(" At {}: {}", describeOp(value), row.reason());
    // A shared scale wipes a whole operand out, however little that shows in the error of the
    // whole.
    if (const std::pair weight(plain, shared.empty() ? errors[index] - inherited : 1);
        weight > gravest) {
      gravest = weight;
      finding.pointAt(value);
      finding.showElements(value.array, reference->array, {.relative = grossError});
    }
  }
  if (reasons == 0 && !finding.place.op().empty())
    finding.explanation += std::format(" The error grows most at {}, for no reason that is plain.",
                                       finding.place.op());
}

} // namespace stepwell
