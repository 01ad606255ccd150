// CSE merges equal tensor.empty and linalg.fill ops. Bufferization would then keep one buffer alive
// from their first user to their last, or copy it; this pass undoes the merging.
#include "pipelines/passes/PassSupport.h"

#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_SPLITDESTINATIONS
#include "pipelines/passes/Passes.h.inc"

namespace {

bool isFilledEmpty(Operation *op) {
  return isa<linalg::FillOp>(op) && op->getOperand(1).getDefiningOp<tensor::EmptyOp>();
}

bool isDestination(OpOperand &use) {
  auto user = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
  return user && user.isDpsInit(&use);
}

/// Puts a copy of `op` right before each op that writes into its result.
void split(Operation *op) {
  for (OpOperand &use : llvm::make_early_inc_range(op->getUses()))
    if (isDestination(use))
      use.set(OpBuilder(use.getOwner()).clone(*op)->getResult(0));
  if (op->use_empty())
    op->erase();
}

struct SplitDestinations : impl::SplitDestinationsBase<SplitDestinations> {
  void runOnOperation() override {
    splitAll(isFilledEmpty);
    splitAll(llvm::IsaPred<tensor::EmptyOp>);
  }

  void splitAll(function_ref<bool(Operation *)> wanted) {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (wanted(op) && !op->hasOneUse())
        ops.push_back(op);
    });
    llvm::for_each(ops, split);
  }
};

} // namespace
} // namespace stepwell
