// TensorFlow's kernel sums the integers of a mean in 64 bits. The bridge's pattern sums them, and
// counts them, in their own type, so the mean of sixteen uint8 200s would be 8.
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/tensorflow/passes/Passes.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_WIDENTFMEANS
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

void widen(Operation *mean) {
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

struct WidenTfMeansPass : impl::WidenTfMeansBase<WidenTfMeansPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      if (!isNamed(op, "tf.Mean"))
        return;
      const Type element = getElementTypeOrSelf(op->getResult(0));
      if (element.isInteger() && !element.isInteger(64))
        widen(op);
    });
  }
};

} // namespace
} // namespace stepwell
