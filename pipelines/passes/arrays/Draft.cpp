// What the lowerings of every format share.
#include "pipelines/passes/arrays/Draft.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace stepwell {

Draft::Draft(Operation *source, int64_t foldLimit)
    : arrays(source->getLoc(), source->getContext()), source(source) {
  arrays.setInsertionPointToEnd(&scratch);
  arrays.foldLimit = foldLimit;
}

void Draft::adopt(ArrayRef<Value> results) {
  for (auto [own, made] : llvm::zip(source->getResults(), results)) {
    if (own.use_empty())
      continue;
    const Type type = cast<TensorType>(own.getType()).clone(shapeOf(made));
    own.replaceAllUsesWith(
        type == made.getType()
            ? made
            : arrays.create<UnrealizedConversionCastOp>(type, made).getResult(0));
  }
  // Folding leaves constants behind, and not every operand was needed.
  for (Operation &built : llvm::make_early_inc_range(llvm::reverse(scratch)))
    if (isOpTriviallyDead(&built))
      built.erase();
  source->getBlock()->getOperations().splice(source->getIterator(), scratch.getOperations());
  source->erase();
}

void retypeValues(Operation *root, function_ref<Type(Type)> change) {
  auto retype = [&](Value value) { value.setType(change(value.getType())); };
  root->walk([&](Block *block) {
    llvm::for_each(block->getArguments(), retype);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), retype);
  });
  root->walk([](UnrealizedConversionCastOp cast) {
    if (llvm::equal(cast.getOperandTypes(), cast.getResultTypes())) {
      cast->replaceAllUsesWith(cast.getOperands());
      cast.erase();
    }
  });
}

} // namespace stepwell
