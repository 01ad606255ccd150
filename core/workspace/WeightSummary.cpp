// The range and distribution of a weight.
#include "core/workspace/WeightSummary.h"

#include "core/base/ElementTypes.h"
#include "core/ir/Ops.h"
#include "core/ir/Types.h"

#include <cmath>

namespace stepwell {
namespace {

void addWeights(const proto::Snapshot &snapshot, uint32_t op, std::vector<WeightRef> &weights) {
  constexpr std::string_view opening = "dense_resource<w_";
  for (uint32_t id : opAt(snapshot, op).attributes())
    if (const std::string &text = stringAt(snapshot, id); text.starts_with(opening)) {
      const size_t start = opening.size() - 2, end = text.find("> : ");
      weights.push_back({text.substr(start, end - start), text.substr(end + 4)});
    }
}

} // namespace

std::vector<WeightRef> weightsOf(const proto::Snapshot &snapshot, uint32_t op) {
  std::vector<WeightRef> weights;
  addWeights(snapshot, op, weights);
  if (weights.empty())
    for (uint32_t value : opAt(snapshot, op).operands())
      if (!isBlockArgument(snapshot, value))
        addWeights(snapshot, valueAt(snapshot, value).owner(), weights);
  return weights;
}

WeightSummary summarize(std::string_view bytes, std::string_view elementType) {
  const ElementType *type = mlirElementType(elementType);
  // MLIR packs truth values into bits.
  if (!type || type->parts() > 1 || elementType == "i1")
    return {.bytes = bytes.size()};
  WeightSummary summary{.bytes = bytes.size(), .count = bytes.size() / type->bytes};
  auto forEachFinite = [&](auto visit) {
    for (size_t i = 0; i < summary.count; ++i)
      if (const auto value = static_cast<double>(type->read(&bytes[i * type->bytes]));
          std::isfinite(value))
        visit(value);
  };
  size_t finite = 0;
  forEachFinite([&](double value) {
    summary.least = finite == 0 ? value : std::min(summary.least, value);
    summary.greatest = finite == 0 ? value : std::max(summary.greatest, value);
    summary.zeros += value == 0 ? 1 : 0;
    summary.mean += (value - summary.mean) / static_cast<double>(++finite);
  });
  summary.nonFinite = summary.count - finite;
  // In halves, so that the widest range of doubles does not overflow.
  const double span = summary.greatest / 2 - summary.least / 2;
  const size_t bins = summary.histogram.size();
  forEachFinite([&](double value) {
    const double share = span > 0 ? (value / 2 - summary.least / 2) / span : 0;
    ++summary.histogram[std::min(bins - 1, static_cast<size_t>(share * static_cast<double>(bins)))];
  });
  return summary;
}

Result<WeightSummary> summarizeWeight(Workspace &workspace, const StepPtr &step,
                                      const WeightRef &weight, const Cancellation &cancel) {
  STEPWELL_TRY(module, workspace.locate(step, cancel));
  STEPWELL_TRY(bytes, module.engine->weight(weight.handle, cancel));
  return summarize(bytes, partsOfPrinted(*step->snapshot, weight.type).element);
}

} // namespace stepwell
