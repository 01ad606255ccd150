// Changes of type that leave the bits alone.
#include "pipelines/passes/Retyping.h"

#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace stepwell {

Type withoutSign(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return shaped.clone(withoutSign(shaped.getElementType()));
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

Value castTo(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return builder.create<UnrealizedConversionCastOp>(type, value).getResult(0);
}

Value castToSignless(ImplicitLocOpBuilder &builder, Value value) {
  return castTo(builder, value, withoutSign(value.getType()));
}

void retype(Operation *root, function_ref<Type(Type)> change) {
  auto changeValue = [&](Value value) { value.setType(change(value.getType())); };
  root->walk([&](Block *block) {
    llvm::for_each(block->getArguments(), changeValue);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), changeValue);
  });
  root->walk([&](func::FuncOp function) {
    function.setType(FunctionType::get(function.getContext(),
                                       llvm::map_to_vector(function.getArgumentTypes(), change),
                                       llvm::map_to_vector(function.getResultTypes(), change)));
  });
  root->walk([](UnrealizedConversionCastOp cast) {
    if (llvm::equal(cast.getOperandTypes(), cast.getResultTypes())) {
      cast->replaceAllUsesWith(cast.getOperands());
      cast.erase();
    }
  });
}

void fitSignature(func::FuncOp function) {
  Block &body = function.front();
  function.setType(FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                     body.getTerminator()->getOperandTypes()));
}

} // namespace stepwell
