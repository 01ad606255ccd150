// A kernel broadcasts each element of a layer's input, and only a whole word can be broadcast
// straight from memory. So a narrow input is widened, and its zero point taken off, once and not
// for each use.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Factors.h"
#include "pipelines/passes/kernels/Schedule.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_WIDENFACTORS
#include "pipelines/passes/Passes.h.inc"

namespace {

/// With `inPairs`, two elements of 16 bits make the word.
void widenInput(GenericOp op, unsigned number, bool inPairs) {
  Arrays arrays(op.getLoc(), op);
  Widening widening(op, number);
  const Type stored = inPairs ? arrays.getI16Type() : widening.result.getType();
  if (stored == widening.element.getType())
    return;
  op->setOperand(number, arrays.map(op->getOperand(number), [&](Scalars x) {
    return Scalar(arrays, widening.applyTo(arrays, x[0].value)).to(stored);
  }));
  widening.element.setType(stored);
  arrays.setInsertionPointToStart(op.getBody());
  widening.result.replaceAllUsesWith(
      Scalar(arrays, widening.element).to(widening.result.getType()).value);
  for (Operation *link : llvm::reverse(widening.ops))
    link->erase();
}

struct WidenFactors : impl::WidenFactorsBase<WidenFactors> {
  void runOnOperation() override {
    const Machine machine = machineOf(getOperation());
    getOperation().walk([&](GenericOp op) {
      const std::optional<ProductNest> found = productNestOf(op);
      if (!found)
        return;
      const auto &[nest, product] = *found;
      widenInput(op, product.broadcast,
                 sumsPairs(op, machine) && pairedLoop(nest, product) &&
                     constantValue(op->getOperand(product.weights)));
    });
  }
};

} // namespace
} // namespace stepwell
