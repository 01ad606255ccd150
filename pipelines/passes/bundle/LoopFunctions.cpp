// Each function takes the regions themselves and makes its own views of them, so LLVM still sees
// which buffers lie apart.
#include "pipelines/passes/bundle/LoopFunctions.h"

#include "pipelines/passes/HoldsAny.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace stepwell {
namespace {

bool isMovableLoop(Operation *op) {
  auto stays = [](Operation *inner) { return isa<CallOpInterface, cf::AssertOp>(inner); };
  return isa<LoopLikeOpInterface>(op) && op->getNumResults() == 0 && !holdsAny(op, stays);
}

/// What a loop uses of the function around it.
struct Needs {
  /// False for a value that can be neither made again nor passed.
  bool add(Value value) {
    Operation *maker = value.getDefiningOp();
    if (maker && (maker->hasTrait<OpTrait::ConstantLike>() || isa<ViewLikeOpInterface>(maker))) {
      const bool made = addAll(maker->getOperands());
      copied.insert(maker);
      return made;
    }
    passed.insert(value);
    return !maker || value.getType().isIntOrIndexOrFloat();
  }
  bool addAll(ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return add(value); });
  }

  SetVector<Value> passed;
  /// Each after those that it uses.
  SetVector<Operation *> copied;
};

void outline(Operation *loop, func::FuncOp entry, SymbolTable &symbols, size_t number) {
  SetVector<Value> used(loop->operand_begin(), loop->operand_end());
  getUsedValuesDefinedAbove(loop->getRegions(), used);
  Needs needs;
  if (!needs.addAll(used.getArrayRef()))
    return;
  const ValueRange passed = needs.passed.getArrayRef();
  OpBuilder builder(loop);
  auto function = func::FuncOp::create(loop->getLoc(), ("loops_" + Twine(number)).str(),
                                       builder.getFunctionType(passed.getTypes(), {}));
  function.setPrivate();
  function->setAttr("passthrough", builder.getStrArrayAttr({"noinline"}));
  for (auto [index, value] : llvm::enumerate(passed))
    if (auto region = dyn_cast<BlockArgument>(value))
      function.setArgAttrs(index, entry.getArgAttrDict(region.getArgNumber()));
  symbols.insert(function);
  builder.create<func::CallOp>(loop->getLoc(), function, passed);

  builder.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(passed, function.getArguments());
  for (Operation *op : needs.copied)
    builder.clone(*op, mapping);
  builder.clone(*loop, mapping);
  builder.create<func::ReturnOp>(loop->getLoc());
  loop->erase();
}

} // namespace

void outlineLoops(func::FuncOp entry, SymbolTable &symbols, unsigned most) {
  const auto loops = llvm::filter_to_vector(llvm::make_pointer_range(entry.front()), isMovableLoop);
  if (loops.size() <= most)
    return;
  for (auto [index, loop] : llvm::enumerate(loops))
    outline(loop, entry, symbols, index + 1);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(entry.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
}

} // namespace stepwell
