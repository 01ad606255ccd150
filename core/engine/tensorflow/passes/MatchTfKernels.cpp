// TensorFlow's patterns compute other numbers than its kernels for a few ops. Each rule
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

/// Canonicalization makes a MatMul of a BatchMatMul on matrices, and forgets that the adjoint of a
/// complex operand is also its conjugate.
void spellOutAdjoints(Operation *product) {
  OpBuilder builder(product);
  for (auto [name, operand] : llvm::zip(std::array{"adj_x", "adj_y"}, product->getOpOperands())) {
    const auto adjoint = product->getAttrOfType<BoolAttr>(name);
    const auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!adjoint || !adjoint.getValue() || !type || type.getRank() != 2 ||
        !isa<ComplexType>(type.getElementType()))
      continue;
    const auto order =
        DenseElementsAttr::get(RankedTensorType::get(2, builder.getI32Type()), ArrayRef{1, 0});
    const Value operands[]{operand.get(), createConstant(builder, product->getLoc(), order)};
    const Type turned =
        RankedTensorType::get({type.getDimSize(1), type.getDimSize(0)}, type.getElementType());
    operand.set(createOp(builder, product->getLoc(), "tf.ConjugateTranspose", operands, turned)
                    ->getResult(0));
    product->setAttr(name, builder.getBoolAttr(false));
  }
}

struct MatchTfKernelsPass : impl::MatchTfKernelsBase<MatchTfKernelsPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (isNamed(op, "tf.Mean"))
        widenMean(op);
      else if (isNamed(op, "tf.StridedSlice"))
        unmaskShrunkAxes(op);
      else if (op->getName().getStringRef().starts_with("tf.BatchMatMul"))
        spellOutAdjoints(op);
    });
  }
};

} // namespace
} // namespace stepwell
