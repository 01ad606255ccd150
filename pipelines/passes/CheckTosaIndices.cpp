// TOSA requires the indices of a gather or a scatter to be in range, and its lowerings trust that.
#include "core/protocol/Conventions.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/lowering/OpLowering.h"
#include "pipelines/passes/shared/MessageCodes.h"
#include "pipelines/passes/shared/StaticShapes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_CHECKTOSAINDICES
#include "pipelines/passes/Passes.h.inc"

namespace {

struct CheckTosaIndices : impl::CheckTosaIndicesBase<CheckTosaIndices> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      // A program has static shapes, so an op with dynamic ones never becomes part of one.
      if (!(isNamed(op, "tosa.gather") || isNamed(op, "tosa.scatter")) ||
          !hasStaticShapes(op->getOperandTypes()))
        return;
      OpLowering check(op);
      if (succeeded(check.checkIndices(op->getOperand(1), 0, check.shape(0)[1] - 1)))
        return check.insert(rewriter);
      warnNotLowered(op, *check.arrays.reason);
      signalPassFailure();
    });
  }
};

} // namespace
} // namespace stepwell
