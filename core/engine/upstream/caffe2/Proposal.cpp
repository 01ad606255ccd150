// Proposes a shape for an input of a Caffe2 net.
#include "core/engine/upstream/caffe2/Proposal.h"

#include "pipelines/passes/caffe2/Facts.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

constexpr int64_t usualSizes[]{224, 227, 299, 256, 112, 96, 64, 32, 28};
constexpr int64_t largestTried = 512, colours = 3;

struct FirstLayer {
  Operation *op = nullptr;
  /// Of the input, which may be turned on its way to the layer.
  bool channelsLast = false;
};

FirstLayer firstLayer(Value value) {
  std::optional<bool> channelsLast;
  for (Operation &op : *value.getParentBlock()) {
    if (op.getNumOperands() == 0 || op.getOperand(0) != value || op.getNumResults() == 0)
      continue;
    const StringRef type = op.getName().stripDialect();
    const auto order = op.getAttrOfType<StringAttr>("order");
    if ((type.contains("Conv") || type.contains("FC")) && op.getNumOperands() > 1)
      return {&op, channelsLast.value_or(order && order.getValue() == "NHWC")};
    if (!channelsLast && (type == "NHWC2NCHW" || type == "NCHW2NHWC"))
      channelsLast = type == "NHWC2NCHW";
    if (type != "Shape")
      value = op.getResult(0);
  }
  return {};
}

int64_t integerOf(Operation *op, StringRef name, int64_t otherwise) {
  const auto given = op->getAttrOfType<IntegerAttr>(name);
  return given ? given.getInt() : otherwise;
}

int64_t channelsOf(Operation *layer, ArrayRef<int64_t> filter) {
  if (filter.size() < 3)
    return colours;
  if (layer->getName().stripDialect().contains("Transpose"))
    return filter.front();
  const auto order = layer->getAttrOfType<StringAttr>("order");
  return elementCount({order && order.getValue() == "NHWC" ? filter.back() : filter[1],
                       integerOf(layer, "group", 1)})
      .value_or(colours);
}

Inferred tryShape(func::FuncOp main, unsigned input, ArrayRef<int64_t> shape) {
  OwningOpRef<func::FuncOp> trial(main.clone());
  BlockArgument argument = trial->getArgument(input);
  argument.setType(cast<TensorType>(argument.getType()).clone(shape));
  return inferShapes(*trial);
}

} // namespace

SmallVector<int64_t> proposeShape(func::FuncOp main, unsigned input) {
  const FirstLayer layer = firstLayer(main.getArgument(input));
  if (!layer.op)
    return {};
  const auto weight = cast<TensorType>(layer.op->getOperand(1).getType());
  const ArrayRef<int64_t> filter = weight.hasRank() ? weight.getShape() : ArrayRef<int64_t>();
  if (const StringRef type = layer.op->getName().stripDialect(); !type.contains("Conv")) {
    if (filter.size() != 2 || integerOf(layer.op, "axis", 1) != 1)
      return {};
    return {1, type.contains("Transposed") ? filter[0] : filter[1]};
  }
  SmallVector<int64_t> sizes(std::begin(usualSizes), std::end(usualSizes)), best;
  llvm::append_range(sizes, llvm::seq_inclusive<int64_t>(1, largestTried));
  size_t most = 0;
  for (const int64_t size : sizes) {
    SmallVector<int64_t> shape(filter.size() < 3 ? 4 : filter.size(), size);
    shape[0] = 1;
    shape[layer.channelsLast ? shape.size() - 1 : 1] = channelsOf(layer.op, filter);
    const Inferred inferred = tryShape(main, input, shape);
    if (best.empty() || inferred.known > most) {
      best = shape;
      most = inferred.known;
    }
    if (inferred.misfits == 0)
      break;
  }
  return best;
}

} // namespace stepwell::caffe2
