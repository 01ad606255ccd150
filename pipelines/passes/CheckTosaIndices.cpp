// TOSA requires the indices of a gather or a scatter to be in range, and its lowerings trust that.
#include "core/protocol/Conventions.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/arrays/Draft.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_CHECKTOSAINDICES
#include "pipelines/passes/Passes.h.inc"

namespace {

struct CheckTosaIndices : impl::CheckTosaIndicesBase<CheckTosaIndices> {
  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      // A program has fixed shapes, so an op with open ones never becomes part of one.
      auto isFixed = [](Type type) { return cast<ShapedType>(type).hasStaticShape(); };
      if (!(isNamed(op, "tosa.gather") || isNamed(op, "tosa.scatter")) ||
          !llvm::all_of(op->getOperandTypes(), isFixed))
        return;
      Draft draft(op);
      const bool checked = draft.attempt([&] {
        draft.checkIndices(op->getOperand(1), 0, draft.shape(0)[1] - 1);
        return Results();
      });
      draft.report();
      if (checked)
        draft.insert();
      else
        signalPassFailure();
    });
  }
};

} // namespace
} // namespace stepwell
