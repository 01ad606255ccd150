// The bridge's patterns compute other numbers than TensorFlow's kernels for a few ops. Each rule
// here rewrites such an op as tf ops on which the two agree.
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_MATCHTFKERNELS
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

/// The kernel sums integers in 64 bits. The pattern sums and counts them in their own type.
void widenMean(Operation *mean) {
  const Type element = getElementTypeOrSelf(mean->getResult(0));
  if (!element.isInteger() || element.isInteger(64))
    return;
  OpBuilder builder(mean);
  auto wide = [&](Value tensor) {
    return cast<ShapedType>(tensor.getType()).clone(builder.getI64Type());
  };
  auto castTo = [&](Value tensor, Type type) {
    return createOp(builder, mean->getLoc(), "tf.Cast", tensor, type)->getResult(0);
  };
  Value result = mean->getResult(0);
  const Type own = result.getType();
  mean->setOperand(0, castTo(mean->getOperand(0), wide(mean->getOperand(0))));
  result.setType(wide(result));
  builder.setInsertionPointAfter(mean);
  const Value narrowed = castTo(result, own);
  result.replaceAllUsesExcept(narrowed, narrowed.getDefiningOp());
}

/// For an axis that shrinks, the kernel takes the given index whatever the masks say.
void unmaskShrunkAxes(Operation *slice) {
  const auto shrunk = slice->getAttrOfType<IntegerAttr>("shrink_axis_mask");
  for (const StringRef name : {"begin_mask", "end_mask"})
    if (const auto mask = slice->getAttrOfType<IntegerAttr>(name); mask && shrunk)
      slice->setAttr(name, IntegerAttr::get(mask.getType(), mask.getInt() & ~shrunk.getInt()));
}

struct MatchTfKernelsPass : impl::MatchTfKernelsBase<MatchTfKernelsPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (isNamed(op, "tf.Mean"))
        widenMean(op);
      else if (isNamed(op, "tf.StridedSlice"))
        unmaskShrunkAxes(op);
    });
  }
};

} // namespace
} // namespace stepwell
