// Gives static shapes to the results that stayed dynamic when the inputs were pinned.
#include "pipelines/passes/buffers/DynamicResults.h"

#include "pipelines/passes/HoldsAny.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/shared/StaticShapes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace stepwell {
namespace {

bool hasDynamicResult(func::FuncOp function) {
  return function.isPublic() && function.getBody().hasOneBlock() &&
         hasStaticShapes(function.getArgumentTypes()) &&
         !hasStaticShapes(function.getResultTypes());
}

} // namespace

bool hasDynamicResults(ModuleOp module) {
  auto isUnknown = [](Operation *op) { return !op->isRegistered(); };
  return llvm::any_of(module.getOps<func::FuncOp>(), hasDynamicResult) &&
         !holdsAny(module, isUnknown);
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
       llvm::make_filter_range(module.getOps<func::FuncOp>(), hasDynamicResult)) {
    Operation *exit = function.front().getTerminator();
    for (OpOperand &result : exit->getOpOperands())
      if (auto cast = result.get().getDefiningOp<tensor::CastOp>();
          cast && isStaticTensor(cast.getSource().getType())) {
        result.set(cast.getSource());
        if (cast->use_empty())
          cast.erase();
      }
    fitSignature(function);
  }
}

} // namespace stepwell
