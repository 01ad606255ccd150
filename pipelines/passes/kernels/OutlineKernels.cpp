// Moves each kernel's ops into a function. Layers that differ only in their weights share one.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Kernel.h"
#include "pipelines/passes/kernels/Schedule.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_OUTLINEKERNELS
#include "pipelines/passes/Passes.h.inc"

namespace {

/// Below this, the call would cost more than the loops.
constexpr int64_t fewestIterations = 16;

StringRef kindOf(Kernel kernel) {
  if (!kernel.sum)
    return isCopy(kernel.finish) ? "copy" : "elementwise";
  const bool slides =
      llvm::any_of(kernel.sum.getIndexingMapsArray()[0].getResults(),
                   [](AffineExpr index) { return index.getKind() == AffineExprKind::Add; });
  if (!isContraction(kernel.sum))
    return slides ? "pooling" : "reduction";
  if (!slides)
    return "matmul";
  return productOf(nestOf(kernel.sum).value_or(Nest())) ? "convolution" : "depthwise";
}

class Outliner {
public:
  explicit Outliner(ModuleOp module) : symbols(module) {}

  void outline(const Kernel &kernel) {
    const SmallVector<Operation *> ops = kernel.ops();
    Operation *first = ops.front(), *last = ops.back();
    OwningOpRef<func::FuncOp> function = func::FuncOp::create(
        first->getLoc(), "kernel", FunctionType::get(first->getContext(), {}, {}));
    Arrays body = Arrays(first->getLoc(), first->getContext());
    body.setInsertionPointToEnd(function->addEntryBlock());
    IRMapping mapping;
    SmallVector<Value> arguments;
    for (Operation *op : ops)
      copyInto(body, op, mapping, arguments);
    body.create<func::ReturnOp>(mapping.lookup(last->getResult(0)));
    function->setType(body.getFunctionType(ValueRange(arguments), last->getResultTypes()));
    function->setPrivate();
    function->setNoInline(true);
    (*function)->setAttr(kernelAttribute, body.getUnitAttr());

    ImplicitLocOpBuilder b(
        body.getFusedLoc(llvm::map_to_vector(ops, [](Operation *op) { return op->getLoc(); })),
        last);
    last->replaceAllUsesWith(
        b.create<func::CallOp>(shared(std::move(function), kindOf(kernel)), arguments));
    for (Operation *op : llvm::reverse(ops))
      op->erase();
  }

private:
  /// What the op needs from outside becomes an argument, unless it is cheap to make inside.
  static void copyInto(Arrays &body, Operation *op, IRMapping &mapping,
                       SmallVector<Value> &arguments) {
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) {
      if (!mapping.contains(use->get()))
        mapping.map(use->get(),
                    body.create<arith::ConstantOp>(uniformValue(use->get())).getResult());
    });
    auto generic = dyn_cast<GenericOp>(op);
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands()) {
      const Value value = operand.get();
      if (generic && !generic.payloadUsesValueFromOperand(&operand)) {
        operands.push_back(body.create<tensor::EmptyOp>(shapeOf(value), elementOf(value)));
      } else if (mapping.contains(value)) {
        operands.push_back(mapping.lookup(value));
      } else if (const TypedAttr uniform = generic ? uniformValue(value) : TypedAttr()) {
        operands.push_back(body.constant(
            DenseElementsAttr::get(cast<ShapedType>(value.getType()), Attribute(uniform))));
      } else {
        arguments.push_back(value);
        operands.push_back(body.getBlock()->addArgument(value.getType(), op->getLoc()));
      }
    }
    body.clone(*op, mapping)->setOperands(operands);
  }

  func::FuncOp shared(OwningOpRef<func::FuncOp> function, StringRef kind) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    function->print(stream, OpPrintingFlags().useLocalScope().assumeVerified());
    func::FuncOp &known = functions[text];
    if (!known) {
      known = function.release();
      known.setName((kind + "_" + Twine(++counts[kind])).str());
      symbols.insert(known);
    }
    return known;
  }

  SymbolTable symbols;
  llvm::StringMap<func::FuncOp> functions;
  llvm::StringMap<int> counts;
};

/// From the last op to the first, since a kernel grows backward from its end.
std::vector<Kernel> findKernels(Operation *function) {
  function->walk([](Operation *op) {
    if (Arrays arrays(op->getLoc(), op); isPlacement(op) && !kernelEndingAt(op))
      op->setOperand(0, arrays.map(op->getOperand(0), [](Scalars x) { return x[0]; }));
  });
  std::vector<Kernel> kernels;
  DenseSet<Operation *> taken;
  function->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    const std::optional<Kernel> kernel = taken.contains(op) ? std::nullopt : kernelEndingAt(op);
    if (!kernel || uniformValue(op->getResult(0)))
      return;
    auto first = cast<GenericOp>(kernel->ops().front());
    if (countOf(first.getStaticLoopRanges()) < fewestIterations && !kernel->placement)
      return;
    taken.insert_range(kernel->ops());
    kernels.push_back(*kernel);
  });
  return kernels;
}

struct OutlineKernels : impl::OutlineKernelsBase<OutlineKernels> {
  void runOnOperation() override {
    Outliner outliner(getOperation());
    for (func::FuncOp function : llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (function->hasAttr(kernelAttribute))
        continue;
      const std::vector<Kernel> kernels = findKernels(function);
      for (const Kernel &kernel : llvm::reverse(kernels))
        outliner.outline(kernel);
      sweep(function);
    }
  }
};

} // namespace
} // namespace stepwell
