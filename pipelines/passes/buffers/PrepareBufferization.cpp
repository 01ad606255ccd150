// Readies a module for bufferization: one public function with a signature that a program can
// have, inputs that stay intact, and no signed or unsigned types.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/buffers/DynamicResults.h"
#include "pipelines/passes/bundle/BundlePlan.h"
#include "pipelines/passes/bundle/Entry.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_PREPAREBUFFERIZATION
#include "pipelines/passes/Passes.h.inc"

namespace {

void protectInputs(func::FuncOp entry) {
  for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes()))
    if (isa<TensorType>(type))
      entry.setArgAttr(index, bufferization::BufferizationDialect::kWritableAttrName,
                       BoolAttr::get(entry.getContext(), false));
}

void dropSign(memref::GlobalOp global) {
  auto type = cast<MemRefType>(withoutSign(global.getType()));
  global.setType(type);
  if (auto value = dyn_cast_or_null<DenseElementsAttr>(global.getInitialValueAttr()))
    global.setInitialValueAttr(value.bitcast(type.getElementType()));
}

struct PrepareBufferization : impl::PrepareBufferizationBase<PrepareBufferization> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    shapeCarriers().getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (hasPlan(module))
      return markAllAnalysesPreserved();
    if (hasDynamicResults(module)) {
      if (OpPassManager carriers = shapeCarriers(); failed(runPipeline(carriers, module)))
        return signalPassFailure();
      dropResultCasts(module);
    }
    func::FuncOp entry = findEntry(module);
    if (!entry)
      return signalPassFailure();
    for (auto function : module.getOps<func::FuncOp>())
      function == entry ? function.setPublic() : function.setPrivate();
    protectInputs(entry);
    recordSigns(entry, [](Type type) { return portType(type, {}); });
    // Safe on every op of the dialects that can be compiled: those that compute, arith and math,
    // take the sign from the op's name and refuse it in a type.
    retype(module, withoutSign);
    module.walk(dropSign);
  }
};

} // namespace
} // namespace stepwell
