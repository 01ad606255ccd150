// Rewrites the attributes of mhlo.convolution that the lowering to linalg gets wrong.
#include "core/engine/tensorflow/passes/stablehlo/Convolutions.h"

#include "core/engine/tensorflow/passes/stablehlo/HloBuilder.h"
#include "pipelines/passes/shared/StaticShapes.h"

using namespace mlir;

// Its header takes half a minute to compile.
namespace mlir::mhlo {
struct ConvDimensionNumbersAttr : Attribute {
  int64_t getInputBatchDimension() const;
  int64_t getInputFeatureDimension() const;
  ArrayRef<int64_t> getInputSpatialDimensions() const;
  int64_t getKernelInputFeatureDimension() const;
  ArrayRef<int64_t> getKernelSpatialDimensions() const;
  int64_t getOutputBatchDimension() const;
  ArrayRef<int64_t> getOutputSpatialDimensions() const;
};
} // namespace mlir::mhlo

namespace stepwell {
namespace {

using Sizes = SmallVector<int64_t>;

mhlo::ConvDimensionNumbersAttr numbersOf(Operation *op) {
  return {op->getAttr("dimension_numbers")};
}

Sizes integersOf(Operation *op, StringRef name, size_t count, int64_t usual) {
  const auto given = op->getAttrOfType<DenseIntElementsAttr>(name);
  return given ? Sizes(given.getValues<int64_t>()) : Sizes(count, usual);
}

/// Channels-last, plain or depthwise, with up to three spatial axes. Those ops read a dilation.
bool becomesNamedOp(Operation *op) {
  const mhlo::ConvDimensionNumbersAttr numbers = numbersOf(op);
  const int64_t count = std::ssize(numbers.getKernelSpatialDimensions());
  const int64_t groups = op->getAttrOfType<IntegerAttr>("feature_group_count").getInt();
  const auto input = cast<ShapedType>(op->getOperand(0).getType());
  return count <= 3 && op->getAttrOfType<IntegerAttr>("batch_group_count").getInt() == 1 &&
         (groups == 1 || groups == input.getDimSize(numbers.getInputFeatureDimension())) &&
         numbers.getInputBatchDimension() == 0 && numbers.getOutputBatchDimension() == 0 &&
         numbers.getKernelInputFeatureDimension() == count &&
         llvm::equal(numbers.getKernelSpatialDimensions(), llvm::seq(count)) &&
         llvm::equal(numbers.getInputSpatialDimensions(), llvm::seq<int64_t>(1, count + 1)) &&
         numbers.getOutputSpatialDimensions() == numbers.getInputSpatialDimensions();
}

} // namespace

void reverseWindow(Operation *convolution) {
  const auto reversal = convolution->getAttrOfType<DenseElementsAttr>("window_reversal");
  if (!reversal)
    return;
  Sizes axes;
  for (auto [axis, reversed] :
       llvm::zip(numbersOf(convolution).getKernelSpatialDimensions(), reversal.getValues<bool>()))
    if (reversed)
      axes.push_back(axis);
  convolution->removeAttr("window_reversal");
  if (HloBuilder b(convolution); !axes.empty())
    convolution->setOperand(1, b.make("reverse", convolution->getOperand(1),
                                      convolution->getOperand(1).getType(),
                                      b.list("dimensions", axes)));
}

// NOLINTNEXTLINE(misc-no-recursion)
void splitDilatedWindow(Operation *convolution) {
  const Value kernel = convolution->getOperand(1);
  if (becomesNamedOp(convolution) || !hasStaticShapes(kernel.getType()))
    return;
  const ArrayRef<int64_t> axes = numbersOf(convolution).getKernelSpatialDimensions();
  auto type = cast<ShapedType>(kernel.getType());
  Sizes dilations = integersOf(convolution, "rhs_dilation", axes.size(), 1);
  size_t spatial = 0;
  while (spatial < axes.size() && (dilations[spatial] == 1 || type.getDimSize(axes[spatial]) <= 1))
    ++spatial;
  if (spatial == axes.size())
    return;

  HloBuilder b(convolution);
  const int64_t axis = axes[spatial], taps = type.getDimSize(axis),
                dilation = std::exchange(dilations[spatial], 1);
  Sizes starts(type.getRank(), 0), limits(type.getShape()), sizes = limits;
  sizes[axis] = 1;
  SmallVector<Operation *> parts;
  Value sum;
  for (int64_t tap = 0; tap < taps; ++tap) {
    starts[axis] = tap;
    limits[axis] = tap + 1;
    const Value slice = b.make("slice", kernel, type.clone(sizes),
                               {b.list("start_indices", starts), b.list("limit_indices", limits),
                                b.list("strides", Sizes(sizes.size(), 1))});
    Sizes padding = integersOf(convolution, "padding", 2 * axes.size(), 0);
    padding[2 * spatial] -= tap * dilation;
    padding[2 * spatial + 1] -= (taps - 1 - tap) * dilation;
    Operation *part = parts.emplace_back(b.clone(*convolution));
    part->setOperand(1, slice);
    part->setAttr("rhs_dilation", b.list("rhs_dilation", dilations).getValue());
    part->setAttr("padding", DenseElementsAttr::get(
                                 RankedTensorType::get({std::ssize(axes), 2}, b.getI64Type()),
                                 ArrayRef(padding)));
    sum = sum ? b.make("add", {sum, part->getResult(0)}, sum.getType()) : part->getResult(0);
  }
  convolution->getResult(0).replaceAllUsesWith(sum);
  convolution->erase();
  llvm::for_each(parts, splitDilatedWindow);
}

} // namespace stepwell
