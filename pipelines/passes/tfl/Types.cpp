// The last step out of the tfl dialect: quantized types become the integers that store them.
#include "pipelines/passes/HoldsAny.h"
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/bundle/Entry.h"
#include "pipelines/passes/tfl/Operator.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERTFLTYPES
#include "pipelines/passes/Passes.h.inc"

namespace tfl {
namespace {

bool isTfl(Operation *op) { return op->getName().getStringRef().starts_with("tfl."); }

/// A program takes and gives the stored numbers, as the interpreter does.
Type typeAtPort(Type type) {
  const Encoding encoding(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!encoding.isUnsigned || !tensor)
    return storedType(type);
  return tensor.clone(IntegerType::get(type.getContext(), encoding.storage.getIntOrFloatBitWidth(),
                                       IntegerType::Unsigned));
}

void dropSavedModelAttributes(func::FuncOp function) {
  const auto path = StringAttr::get(function.getContext(), "tf_saved_model.index_path");
  for (const unsigned index : llvm::seq(function.getNumArguments()))
    function.removeArgAttr(index, path);
  for (const unsigned index : llvm::seq(function.getNumResults()))
    function.removeResultAttr(index, path);
  function->removeAttr("tf_saved_model.exported_names");
}

struct LowerTflTypes : impl::LowerTflTypesBase<LowerTflTypes> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk([](Operation *op) {
      if (DenseElementsAttr value =
              isTfl(op) && op->getNumResults() == 1 ? constantOf(op->getResult(0)) : nullptr) {
        OpBuilder builder(op);
        const Value constant = builder.create<arith::ConstantOp>(op->getLoc(), value);
        op->replaceAllUsesWith(builder.create<UnrealizedConversionCastOp>(
            op->getLoc(), op->getResultTypes(), constant));
        op->erase();
      }
    });
    // An operator that is left needs its scales, or it would mean something else.
    if (holdsAny(module, isTfl))
      return;
    module.walk([](func::FuncOp function) {
      dropSavedModelAttributes(function);
      recordSigns(function, typeAtPort);
    });
    retype(module, storedType);
    for (NamedAttribute attribute : module->getAttrDictionary())
      if (attribute.getName().getValue().starts_with("tf"))
        module->removeAttr(attribute.getName());
  }
};

} // namespace
} // namespace tfl
} // namespace stepwell
