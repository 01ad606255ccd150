// Gives the entry function the bundle calling convention: every buffer becomes a view of one of
// three regions that the caller owns.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/bundle/Activations.h"
#include "pipelines/passes/bundle/BundlePlan.h"
#include "pipelines/passes/bundle/Entry.h"
#include "pipelines/passes/bundle/LoopFunctions.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_PLANBUNDLE
#include "pipelines/passes/Passes.h.inc"

namespace {

bool isAllocation(Operation *op) { return isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(op); }

/// The row-major buffer that holds a value of a memref or scalar type.
MemRefType plainBuffer(Type type) {
  if (auto buffer = dyn_cast<MemRefType>(type))
    return MemRefType::get(buffer.getShape(), buffer.getElementType());
  return MemRefType::get({}, type);
}

LogicalResult checkPlaceable(Location location, MemRefType type) {
  if (!type.hasStaticShape())
    return emitError(location) << "the size of this " << type
                               << " is known only at run time, but a program needs fixed shapes";
  if (!storageBytes(type))
    return emitError(location) << type << " is too large, or its elements have no known size";
  if (type != plainBuffer(type) && !memref::CastOp::areCastCompatible(plainBuffer(type), type))
    return emitError(location) << type << " is not a row-major buffer in the default memory space";
  return success();
}

LogicalResult checkOp(Operation *op, func::FuncOp entry, SymbolTable &symbols) {
  if (!op->isRegistered())
    return emitError(op->getLoc()) << "'" << op->getName() << "' has no lowering to CPU code";
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return emitError(op->getLoc())
           << "'" << op->getName() << "' still gives a tensor; run one-shot-bufferize first";
  if (auto call = dyn_cast<func::CallOp>(op); call && call.getCallee() == entry.getName())
    return emitError(op->getLoc(), "a program cannot call its own entry function");
  if (isa<memref::ReallocOp>(op))
    return emitError(op->getLoc(), "a program's buffers cannot be resized");
  auto read = dyn_cast<memref::GetGlobalOp>(op);
  if (!read && !isAllocation(op))
    return success();
  if (!entry->isAncestor(op))
    return emitError(op->getLoc(), "only the entry function can have buffers and weights of its "
                                   "own; inline this function, which must not be recursive");
  if (read && !symbols.lookup<memref::GlobalOp>(read.getName()).getConstantInitValue())
    return emitError(op->getLoc()) << "@" << read.getName() << " is not a constant; make it one, "
                                   << "or an argument with a " << initialAttribute << " attribute";
  return checkPlaceable(op->getLoc(), cast<MemRefType>(op->getResult(0).getType()));
}

LogicalResult checkModule(ModuleOp module, func::FuncOp entry, SymbolTable &symbols) {
  if (llvm::any_of(entry.getArgumentTypes(), llvm::IsaPred<TensorType>))
    return emitError(entry.getLoc(), "the entry function still takes tensors; run "
                                     "one-shot-bufferize{bufferize-function-boundaries} first");
  for (Type type : entry.getArgumentTypes())
    if (isa<MemRefType>(type) && failed(checkPlaceable(entry.getLoc(), cast<MemRefType>(type))))
      return failure();
  return failure(module.walk([&](Operation *op) { return WalkResult(checkOp(op, entry, symbols)); })
                     .wasInterrupted());
}

bool mayBeWritten(Value buffer, const BufferViewFlowAnalysis &aliases) {
  return llvm::any_of(aliases.resolve(buffer), [](Value alias) {
    return llvm::any_of(alias.getUsers(), [&](Operation *user) {
      return isa<CallOpInterface>(user) || hasEffect<MemoryEffects::Write>(user, alias);
    });
  });
}

/// Takes the next aligned place in a region.
int64_t reserve(int64_t &regionSize, ShapedType type) {
  return std::exchange(regionSize, regionSize + alignedSize(storageBytes(type).value_or(0)));
}

class Planner {
public:
  Planner(func::FuncOp entry, SymbolTable &symbols) : entry(entry), symbols(symbols) {}

  std::optional<BundlePlan> run() {
    entry.walk([](memref::DeallocOp release) { release.erase(); });
    plan.entry = entry.getName();
    planPorts();
    entry.walk([&](memref::GetGlobalOp read) {
      auto global = symbols.lookup<memref::GlobalOp>(read.getName());
      places[read] = {Constant, placeWeight(global.getConstantInitValue())};
    });
    if (failed(planActivations()))
      return std::nullopt;
    rewrite();
    return plan;
  }

private:
  enum Area : uint8_t { Constant, Mutable, Activations };
  struct Place {
    Area area = Constant;
    int64_t offset = 0;
  };

  int64_t placeWeight(ElementsAttr value) {
    auto [known, isNew] = weightOffsets.try_emplace(value);
    if (isNew) {
      known->second = reserve(plan.constantSize, value.getShapedType());
      plan.weights.push_back({value, known->second});
    }
    return known->second;
  }

  BundlePlan::Port placePort(Type type, DictionaryAttr attributes, const Twine &defaultName) {
    auto name = attributes ? attributes.getAs<StringAttr>(nameAttribute) : StringAttr();
    RankedTensorType tensor = portType(type, attributes);
    return {name ? name.str() : defaultName.str(), tensor, reserve(plan.mutableSize, tensor)};
  }

  void planPorts() {
    for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes())) {
      plan.inputs.push_back(placePort(type, entry.getArgAttrDict(index), "input" + Twine(index)));
      if (auto initial = entry.getArgAttrOfType<ElementsAttr>(index, initialAttribute))
        plan.inputs.back().initial = placeWeight(initial);
    }
    for (auto [index, type] : llvm::enumerate(entry.getResultTypes()))
      plan.outputs.push_back(
          placePort(type, entry.getResultAttrDict(index), "output" + Twine(index)));

    if (entry.getNumResults() == 0) {
      // Such a function answers through its arguments.
      BufferViewFlowAnalysis aliases(entry);
      for (auto [argument, port] : llvm::zip_equal(entry.getArguments(), plan.inputs))
        if (isa<MemRefType>(argument.getType()) && mayBeWritten(argument, aliases))
          plan.outputs.push_back({port.name, port.type, port.offset});
    } else if (entry.getBody().hasOneBlock()) {
      // A buffer that is returned whole is computed where the caller reads it.
      for (auto [result, port] : llvm::zip_equal(entry.front().back().getOperands(), plan.outputs))
        if (isAllocation(result.getDefiningOp()))
          places.insert({result, {Mutable, port.offset}});
    }
  }

  LogicalResult planActivations() {
    SmallVector<Value> buffers;
    entry.walk([&](Operation *op) {
      if (isAllocation(op) && !places.contains(op->getResult(0)))
        buffers.push_back(op->getResult(0));
    });
    std::optional<ActivationLayout> layout = layOutActivations(entry, buffers);
    if (!layout)
      return failure();
    plan.activationsSize = layout->size;
    for (auto [buffer, offset] : llvm::zip_equal(buffers, layout->offsets))
      places[buffer] = {Activations, offset};
    return success();
  }

  /// A buffer of `type` at the place, or a rank-0 buffer if `type` is a scalar's.
  Value view(ImplicitLocOpBuilder &b, Type type, Place place) const {
    Value offset = b.create<arith::ConstantIndexOp>(place.offset);
    Value buffer =
        b.create<memref::ViewOp>(plainBuffer(type), regions[place.area], offset, ValueRange{});
    if (isa<MemRefType>(type) && type != buffer.getType())
      return b.create<memref::CastOp>(type, buffer);
    return buffer;
  }

  void rewrite() {
    unsigned inputCount = entry.getNumArguments();
    Builder builder(entry);
    for (int64_t size : {plan.constantSize, plan.mutableSize, plan.activationsSize})
      regions.push_back(
          entry.front().addArgument(MemRefType::get({size}, builder.getI8Type()), entry.getLoc()));
    entry.walk([&](func::ReturnOp exit) { rewriteReturn(exit); });
    for (auto [buffer, place] : places) {
      Operation *op = buffer.getDefiningOp();
      ImplicitLocOpBuilder b(op->getLoc(), op);
      buffer.replaceAllUsesWith(view(b, buffer.getType(), place));
      op->erase();
    }
    rewriteInputs();
    entry.front().eraseArguments(0, inputCount);

    entry.setType(builder.getFunctionType(entry.front().getArgumentTypes(), builder.getI32Type()));
    entry.removeArgAttrsAttr();
    entry.removeResAttrsAttr();
    entry->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
    for (unsigned region = 0; region < regions.size(); ++region) {
      entry.setArgAttr(region, LLVM::LLVMDialect::getNoAliasAttrName(), builder.getUnitAttr());
      entry.setArgAttr(region, LLVM::LLVMDialect::getAlignAttrName(),
                       builder.getI64IntegerAttr(bundleAlignment));
    }
  }

  void rewriteInputs() {
    auto b = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
    for (auto [argument, port] : llvm::zip(entry.getArguments(), plan.inputs)) {
      b.setLoc(argument.getLoc());
      Value input = view(b, argument.getType(), {Mutable, port.offset});
      if (!isa<MemRefType>(argument.getType()))
        input = b.create<memref::LoadOp>(input, ValueRange{});
      argument.replaceAllUsesWith(input);
    }
  }

  void rewriteReturn(func::ReturnOp exit) {
    ImplicitLocOpBuilder b(exit.getLoc(), exit);
    for (auto [result, port] : llvm::zip(exit.getOperands(), plan.outputs)) {
      if (Place place = places.lookup(result); place.area == Mutable && place.offset == port.offset)
        continue;
      Value output = view(b, plainBuffer(result.getType()), {Mutable, port.offset});
      if (isa<MemRefType>(result.getType()))
        b.create<memref::CopyOp>(result, output);
      else
        b.create<memref::StoreOp>(result, output, ValueRange{});
    }
    exit->setOperands(b.create<arith::ConstantOp>(b.getI32IntegerAttr(0)).getResult());
  }

  func::FuncOp entry;
  SymbolTable &symbols;
  BundlePlan plan;
  llvm::MapVector<Value, Place> places;
  DenseMap<Attribute, int64_t> weightOffsets;
  SmallVector<Value, 3> regions;
};

struct PlanBundle : impl::PlanBundleBase<PlanBundle> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (hasPlan(module))
      return markAllAnalysesPreserved();
    SymbolTable symbols(module);
    func::FuncOp entry = findEntry(module);
    if (!entry || failed(checkModule(module, entry, symbols)))
      return signalPassFailure();
    std::optional<BundlePlan> plan = Planner(entry, symbols).run();
    if (!plan)
      return signalPassFailure();
    for (auto global : llvm::make_early_inc_range(module.getOps<memref::GlobalOp>()))
      symbols.erase(global);
    outlineLoops(entry, symbols, mostLoops);
    attachPlan(module, *plan);
  }
};

} // namespace
} // namespace stepwell
