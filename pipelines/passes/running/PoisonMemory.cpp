// Has the runtime fill each piece of fresh memory. The runtime chooses the value, so one program
// can be run with several, and LLVM cannot fold a read of it.
#include "pipelines/passes/bundle/BundlePlan.h"
#include "pipelines/passes/running/Passes.h"

#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_POISONMEMORY
#include "pipelines/passes/running/Passes.h.inc"

namespace {

/// resources/runtime/Poison.c defines it.
constexpr StringLiteral poisonFunction = "stepwell_poison";

class Poisoner {
public:
  explicit Poisoner(ModuleOp module) : module(module), symbols(module), layout(module) {}

  void visit(Operation *op) {
    ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
    b.setInsertionPointAfter(op);
    if (isa<memref::AllocOp, memref::AllocaOp>(op)) {
      const auto type = cast<MemRefType>(op->getResult(0).getType());
      if (const std::optional<int64_t> bytes = storageBytes(type);
          bytes && type.getLayout().isIdentity() && !type.getMemorySpace())
        b.create<func::CallOp>(fillerFor(type, *bytes), op->getResult(0));
    } else if (auto call = dyn_cast<LLVM::CallOp>(op)) {
      if (call.getCallee() == "malloc" || call.getCallee() == "aligned_alloc")
        fill(b, call.getResult(), widened(b, call.getArgOperands().back()));
    } else if (auto slot = dyn_cast<LLVM::AllocaOp>(op)) {
      const auto each = static_cast<int64_t>(layout.getTypeSize(slot.getElemType()));
      fill(b, slot, b.create<LLVM::MulOp>(widened(b, slot.getArraySize()), number(b, each)));
    }
  }

  void fillRegions(const BundlePlan &plan) {
    auto entry = symbols.lookup<LLVM::LLVMFuncOp>(plan.entry);
    if (!entry || entry.isExternal() || entry.getNumArguments() != 3)
      return;
    auto b = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
    fill(b, entry.getArgument(2), number(b, plan.activationsSize));
    for (const BundlePlan::Port &output : plan.outputs) {
      auto isInput = [&](const BundlePlan::Port &input) { return input.offset == output.offset; };
      if (llvm::any_of(plan.inputs, isInput))
        continue;
      const Value place = b.create<LLVM::GEPOp>(pointer(b), b.getI8Type(), entry.getArgument(1),
                                                ValueRange{number(b, output.offset)});
      fill(b, place, number(b, storageBytes(output.type).value_or(0)));
    }
  }

private:
  static Type pointer(Builder &b) { return LLVM::LLVMPointerType::get(b.getContext()); }

  static Value number(ImplicitLocOpBuilder &b, int64_t value) {
    return b.create<LLVM::ConstantOp>(b.getI64Type(), value);
  }

  static Value widened(ImplicitLocOpBuilder &b, Value size) {
    return size.getType().isInteger(64) ? size : b.create<LLVM::ZExtOp>(b.getI64Type(), size);
  }

  void fill(ImplicitLocOpBuilder &b, Value start, Value bytes) {
    if (start.getType() != pointer(b))
      return;
    auto poison = symbols.lookup<LLVM::LLVMFuncOp>(poisonFunction);
    if (!poison) {
      const auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(b.getContext()),
                                                    {pointer(b), b.getI64Type()});
      poison =
          OpBuilder(b.getContext()).create<LLVM::LLVMFuncOp>(module.getLoc(), poisonFunction, type);
      symbols.insert(poison);
    }
    b.create<LLVM::CallOp>(poison, ValueRange{start, bytes});
  }

  /// The buffer's address is taken in a function of its own. Taken in the entry, it would keep the
  /// buffer from sharing its place in the activations.
  func::FuncOp fillerFor(MemRefType type, int64_t bytes) {
    func::FuncOp &filler = fillers[type];
    if (filler)
      return filler;
    ImplicitLocOpBuilder b(module.getLoc(), module.getContext());
    filler = b.create<func::FuncOp>("poison_buffer", b.getFunctionType({type}, {}));
    filler.setPrivate();
    symbols.insert(filler);
    b.setInsertionPointToEnd(filler.addEntryBlock());
    const Value index = b.create<memref::ExtractAlignedPointerAsIndexOp>(filler.getArgument(0));
    const Value address = b.create<arith::IndexCastOp>(b.getI64Type(), index);
    const Value start = b.create<LLVM::IntToPtrOp>(pointer(b), address);
    fill(b, start, number(b, bytes));
    b.create<func::ReturnOp>();
    return filler;
  }

  ModuleOp module;
  SymbolTable symbols;
  DataLayout layout;
  DenseMap<Type, func::FuncOp> fillers;
};

struct PoisonMemory : impl::PoisonMemoryBase<PoisonMemory> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<memref::AllocOp, memref::AllocaOp, LLVM::CallOp, LLVM::AllocaOp>(op))
        ops.push_back(op);
    });
    Poisoner poisoner(getOperation());
    for (Operation *op : ops)
      poisoner.visit(op);
    if (const std::optional<BundlePlan> plan = readPlan(getOperation()))
      poisoner.fillRegions(*plan);
  }
};

} // namespace
} // namespace stepwell
