// Computes at compile time the element-wise ops and transpositions that read only constants.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_FOLDWEIGHTS
#include "pipelines/passes/Passes.h.inc"

namespace {

DenseElementsAttr folded(GenericOp op) {
  const std::optional<Nest> nest = isElementwise(op) ? nestOf(op) : std::nullopt;
  if (!nest)
    return {};
  const Value yielded = op.getBody()->getTerminator()->getOperand(0);
  // A broadcast costs nothing where it is read, and much once it is stored.
  const bool grows = llvm::none_of(op.getInputs(), [&](Value input) {
    return isa<ShapedType>(input.getType()) && countOf(shapeOf(input)) >= countOf(nest->sizes);
  });
  if (grows)
    return {};
  if (!isCopy(op) || nest->sizes.empty())
    return isEvaluable(op, yielded) ? evaluate(op, yielded, nest->sizes) : DenseElementsAttr();
  const DenseElementsAttr source = constantValue(op.getInputs()[0]);
  if (!source || !yielded.getType().isIntOrFloat() ||
      yielded.getType().getIntOrFloatBitWidth() % 8 != 0)
    return {};
  std::vector<char> bytes(countOf(nest->sizes) * yielded.getType().getIntOrFloatBitWidth() / 8);
  copyElements(source, nest->operands[0], bytes, nest->operands[1], nest->sizes);
  return DenseElementsAttr::getFromRawBuffer(cast<ShapedType>(op.getType(0)), bytes);
}

struct FoldWeights : impl::FoldWeightsBase<FoldWeights> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      Arrays arrays(op->getLoc(), op);
      DenseElementsAttr value;
      if (auto generic = dyn_cast<GenericOp>(op)) {
        for (OpOperand *input : generic.getDpsInputOperands())
          if (auto copy = input->get().getDefiningOp<GenericOp>();
              isElementwise(generic) && isCopy(copy) && constantValue(copy.getInputs()[0]))
            absorbCopy(generic, *input);
        value = folded(generic);
      } else if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op) &&
                 constantValue(op->getOperand(0))) {
        value =
            constantValue(op->getOperand(0)).reshape(cast<ShapedType>(op->getResult(0).getType()));
      }
      if (value)
        op->getResult(0).replaceAllUsesWith(arrays.constant(value));
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
