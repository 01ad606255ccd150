// Closes the shapes of results that were left open when the inputs were pinned.
#include "pipelines/passes/buffers/OpenResults.h"

#include "pipelines/passes/HoldsAny.h"
#include "pipelines/passes/Retyping.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace stepwell {
namespace {

bool isOpen(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

bool hasOpenResult(func::FuncOp function) {
  return function.isPublic() && function.getBody().hasOneBlock() &&
         llvm::none_of(function.getArgumentTypes(), isOpen) &&
         llvm::any_of(function.getResultTypes(), isOpen);
}

} // namespace

bool hasOpenResults(ModuleOp module) {
  auto isUnknown = [](Operation *op) { return !op->isRegistered(); };
  return llvm::any_of(module.getOps<func::FuncOp>(), hasOpenResult) && !holdsAny(module, isUnknown);
}

OpPassManager shapeCarriers() {
  OpPassManager passes(ModuleOp::getOperationName());
  passes.addPass(createInlinerPass());
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(memref::createResolveShapedTypeResultDimsPass());
  passes.addPass(createCanonicalizerPass());
  return passes;
}

void dropResultCasts(ModuleOp module) {
  for (func::FuncOp function :
       llvm::make_filter_range(module.getOps<func::FuncOp>(), hasOpenResult)) {
    Operation *exit = function.front().getTerminator();
    for (OpOperand &result : exit->getOpOperands())
      if (auto cast = result.get().getDefiningOp<tensor::CastOp>();
          cast && !isOpen(cast.getSource().getType())) {
        result.set(cast.getSource());
        if (cast->use_empty())
          cast.erase();
      }
    fitSignature(function);
  }
}

} // namespace stepwell
