// convert-math-to-llvm writes expm1(x) as exp(x) - 1 and log1p(x) as log(1 + x), which lose every
// digit near zero. convert-math-to-libm is exact, but fails on ops that the C library lacks. This
// pass applies its patterns to those two ops alone.
#include "pipelines/passes/PassSupport.h"

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_PRECISEMATH
#include "pipelines/passes/Passes.h.inc"

namespace {

struct PreciseMath : impl::PreciseMathBase<PreciseMath> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateMathToLibmConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal(
        [](Operation *op) { return !isa<math::ExpM1Op, math::Log1pOp>(op); });
    if (failed(applyPartialConversion(getOperation(), target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
} // namespace stepwell
