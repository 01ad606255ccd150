// Checks that a module can be translated to LLVM IR. The engine then shows the step in that form.
#include "pipelines/passes/running/Passes.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_TRANSLATETOLLVMIR
#include "pipelines/passes/running/Passes.h.inc"

namespace {

struct TranslateToLlvmIr : impl::TranslateToLlvmIrBase<TranslateToLlvmIr> {
  void runOnOperation() override {
    const WalkResult checked =
        getOperation().getBodyRegion().walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
          if (isa_and_nonnull<LLVM::LLVMDialect>(op->getDialect()))
            return WalkResult::advance();
          return emitError(op->getLoc())
                 << "'" << op->getName() << "' is not of the llvm dialect; lower it first";
        });
    if (checked.wasInterrupted())
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};

} // namespace
} // namespace stepwell
