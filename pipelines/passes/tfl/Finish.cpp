// The last steps out of the tfl dialect: control flow, and then the quantized types.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/arrays/Draft.h"
#include "pipelines/passes/bundle/Entry.h"
#include "pipelines/passes/tfl/Operator.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERTFLCONTROLFLOW
#define GEN_PASS_DEF_LOWERTFLTYPES
#include "pipelines/passes/Passes.h.inc"

namespace {

bool isTfl(Operation *op) { return op->getName().getStringRef().starts_with("tfl."); }

Value truthOf(Arrays &arrays, Value condition) {
  return arrays.at(arrays.reshape(condition, {}), {}).value;
}

bool isOneTruth(Value condition) {
  auto type = cast<ShapedType>(condition.getType());
  return type.hasStaticShape() && type.getNumElements() == 1;
}

template <typename Terminator, typename... Arguments>
void terminate(Region &region, Arguments... arguments) {
  Operation *yield = &region.front().back();
  OpBuilder(yield).create<Terminator>(yield->getLoc(), arguments...);
  yield->erase();
}

/// Returns the reason if it declines.
StringRef lowerControlFlow(Operation *op, bool loop) {
  Operation *first = &op->getRegion(0).front().back(), *second = &op->getRegion(1).front().back();
  if (!llvm::equal(second->getOperandTypes(), op->getResultTypes()) ||
      !llvm::equal(loop ? op->getOperandTypes() : first->getOperandTypes(), op->getResultTypes()))
    return loop ? "a shape changes from one iteration to the next"
                : "its branches give different shapes";
  if (!isOneTruth(loop ? first->getOperand(0) : op->getOperand(0)))
    return "its condition is not one value";
  Arrays arrays(op->getLoc(), op);
  Operation *lowered = nullptr;
  terminate<scf::YieldOp>(op->getRegion(1), second->getOperands());
  if (loop) {
    lowered = arrays.create<scf::WhileOp>(op->getResultTypes(), op->getOperands());
    arrays.setInsertionPoint(first);
    terminate<scf::ConditionOp>(op->getRegion(0), truthOf(arrays, first->getOperand(0)),
                                ValueRange(op->getRegion(0).getArguments()));
  } else {
    lowered = arrays.create<scf::IfOp>(op->getResultTypes(), truthOf(arrays, op->getOperand(0)),
                                       false, false);
    terminate<scf::YieldOp>(op->getRegion(0), first->getOperands());
  }
  for (auto [to, from] : llvm::zip(lowered->getRegions(), op->getRegions()))
    to.takeBody(from);
  op->replaceAllUsesWith(lowered);
  op->erase();
  return "";
}

struct LowerTflControlFlow : impl::LowerTflControlFlowBase<LowerTflControlFlow> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      const StringRef name = op->getName().getStringRef();
      if (name == "tfl.while" || name == "tfl.if")
        if (const StringRef reason = lowerControlFlow(op, name == "tfl.while"); !reason.empty())
          emitWarning(op->getLoc()) << name << " is not lowered: " << reason;
    });
  }
};

/// A program takes and gives the stored numbers, as the interpreter does.
TypeAttr unsignedPort(Type type) {
  const Encoding encoding(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!encoding.isUnsigned || !tensor)
    return nullptr;
  return TypeAttr::get(tensor.clone(IntegerType::get(
      type.getContext(), encoding.storage.getIntOrFloatBitWidth(), IntegerType::Unsigned)));
}

void lowerSignature(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
    function.removeArgAttr(index, "tf_saved_model.index_path");
    if (TypeAttr original = unsignedPort(type))
      function.setArgAttr(index, typeAttribute, original);
  }
  for (auto [index, type] : llvm::enumerate(function.getResultTypes())) {
    function.removeResultAttr(index,
                              StringAttr::get(function.getContext(), "tf_saved_model.index_path"));
    if (TypeAttr original = unsignedPort(type))
      function.setResultAttr(index, typeAttribute, original);
  }
  function->removeAttr("tf_saved_model.exported_names");
  function.setType(FunctionType::get(function.getContext(),
                                     llvm::map_to_vector(function.getArgumentTypes(), storedType),
                                     llvm::map_to_vector(function.getResultTypes(), storedType)));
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
    if (module
            .walk([](Operation *op) {
              return isTfl(op) ? WalkResult::interrupt() : WalkResult::advance();
            })
            .wasInterrupted())
      return;
    retypeValues(module, storedType);
    module.walk(lowerSignature);
    for (NamedAttribute attribute : module->getAttrDictionary())
      if (attribute.getName().getValue().starts_with("tf"))
        module->removeAttr(attribute.getName());
  }
};

} // namespace
} // namespace stepwell
