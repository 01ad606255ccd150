// Gives a function that was lowered with a stock calling convention a caller that has a bundle's.
// The function itself stays as it is.
#include "pipelines/passes/bundle/BundlePlan.h"
#include "pipelines/passes/running/Passes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_WRAPENTRY
#include "pipelines/passes/running/Passes.h.inc"

namespace {

using Port = BundlePlan::Port;

/// The fields of a memref's descriptor.
enum Field : uint8_t { Allocated, Aligned, Offset, Sizes, Strides };

bool isPointer(Type type) { return isa<LLVM::LLVMPointerType>(type); }

bool isDescriptor(Type type, int64_t rank) {
  const auto fields = dyn_cast<LLVM::LLVMStructType>(type);
  return fields && fields.getBody().size() == (rank == 0 ? Sizes : Strides + 1) &&
         isPointer(fields.getBody()[Aligned]) &&
         (rank == 0 || (isa<LLVM::LLVMArrayType>(fields.getBody()[Sizes]) &&
                        cast<LLVM::LLVMArrayType>(fields.getBody()[Sizes]).getNumElements() ==
                            static_cast<uint64_t>(rank)));
}

class Caller {
public:
  Caller(LLVM::LLVMFuncOp caller, LLVM::LLVMFuncOp callee)
      : caller(caller), callee(callee), b(callee.getLoc(), callee.getContext()),
        layout(DataLayout::closest(callee)) {
    b.setInsertionPointToEnd(caller.addEntryBlock(b));
  }

  /// Fails if the function's type does not follow from the ports.
  LogicalResult build(const BundlePlan &plan, size_t resultCount) {
    SmallVector<Value> operands;
    for (const Port &input : plan.inputs)
      if (failed(pass(input, plan.inputs.size() == callee.getNumArguments(), operands)))
        return failure();
    if (!llvm::equal(ValueRange(operands).getTypes(), callee.getArgumentTypes()))
      return failure();
    auto call = b.create<LLVM::CallOp>(callee, operands);
    const Value packed = call.getNumResults() > 0 ? call.getResult() : Value();
    const auto pack = packed ? dyn_cast<LLVM::LLVMStructType>(packed.getType()) : nullptr;
    if (resultCount > 1 ? !pack || pack.getBody().size() != resultCount
                        : resultCount != call.getNumResults())
      return failure();
    for (int64_t i = 0; std::cmp_less(i, resultCount); ++i)
      if (failed(copyOut(resultCount > 1 ? field(packed, {i}) : packed, plan.outputs[i])))
        return failure();
    b.create<LLVM::ReturnOp>(number(0, b.getI32Type()));
    return success();
  }

private:
  Value number(int64_t value, Type type = {}) {
    return b.create<LLVM::ConstantOp>(type ? type : b.getI64Type(), value);
  }

  Value field(Value aggregate, ArrayRef<int64_t> position) {
    return b.create<LLVM::ExtractValueOp>(aggregate, position);
  }

  /// A descriptor's integers may have 32 bits.
  Value integer(Value descriptor, ArrayRef<int64_t> position) {
    const Value value = field(descriptor, position);
    return value.getType().isInteger(64) ? value : b.create<LLVM::SExtOp>(b.getI64Type(), value);
  }

  Value advanced(Value pointer, Value bytes) {
    return b.create<LLVM::GEPOp>(pointer.getType(), b.getI8Type(), pointer, ValueRange{bytes});
  }

  Value placeOf(const Port &port) { return advanced(caller.getArgument(1), number(port.offset)); }

  bool isScalarOf(Type type, const Port &port) const {
    return port.type.getRank() == 0 &&
           std::cmp_equal(layout.getTypeSize(type).getFixedValue(), *storageBytes(port.type));
  }

  LogicalResult pass(const Port &input, bool bare, SmallVector<Value> &operands) {
    const ArrayRef<Type> wanted = callee.getArgumentTypes().drop_front(operands.size());
    const Value place = placeOf(input);
    if (wanted.empty())
      return failure();
    if (!isPointer(wanted[0])) {
      if (!isScalarOf(wanted[0], input))
        return failure();
      operands.push_back(b.create<LLVM::LoadOp>(wanted[0], place));
      return success();
    }
    operands.push_back(place);
    if (bare)
      return success();
    const ArrayRef<int64_t> shape = input.type.getShape();
    if (wanted.size() < Sizes + (2 * shape.size()) || !wanted[Offset].isInteger())
      return failure();
    operands.append({place, number(0, wanted[Offset])});
    for (const int64_t size : shape)
      operands.push_back(number(size, wanted[Offset]));
    for (size_t axis = 0; axis < shape.size(); ++axis)
      operands.push_back(
          number(ShapedType::getNumElements(shape.drop_front(axis + 1)), wanted[Offset]));
    return success();
  }

  LogicalResult copyOut(Value result, const Port &output) {
    if (isPointer(result.getType()))
      b.create<LLVM::MemcpyOp>(placeOf(output), result, number(*storageBytes(output.type)), false);
    else if (isDescriptor(result.getType(), output.type.getRank()))
      copyElements(result, output);
    else if (isScalarOf(result.getType(), output))
      b.create<LLVM::StoreOp>(result, placeOf(output));
    else
      return failure();
    return success();
  }

  /// One loop visits the elements in row-major order, and finds each by the descriptor's strides.
  void copyElements(Value descriptor, const Port &output) {
    const int64_t count = output.type.getNumElements();
    if (count == 0)
      return;
    const Value bytes = number(*storageBytes(output.type) / count);
    const Value target = placeOf(output);
    Block *body = new Block, *rest = new Block;
    caller.push_back(body);
    caller.push_back(rest);
    const Value index = body->addArgument(b.getI64Type(), b.getLoc());
    b.create<LLVM::BrOp>(ValueRange{number(0)}, body);

    b.setInsertionPointToEnd(body);
    Value source = integer(descriptor, {Offset}), outer = index;
    for (int64_t axis = output.type.getRank(); axis-- > 0;) {
      const Value size = number(output.type.getDimSize(axis));
      const Value along = b.create<LLVM::URemOp>(outer, size);
      const Value step = b.create<LLVM::MulOp>(along, integer(descriptor, {Strides, axis}));
      source = b.create<LLVM::AddOp>(source, step);
      outer = b.create<LLVM::UDivOp>(outer, size);
    }
    const Value to = advanced(target, b.create<LLVM::MulOp>(index, bytes));
    const Value start = field(descriptor, {Aligned});
    b.create<LLVM::MemcpyOp>(to, advanced(start, b.create<LLVM::MulOp>(source, bytes)), bytes,
                             false);
    const Value next = b.create<LLVM::AddOp>(index, number(1));
    const Value more = b.create<LLVM::ICmpOp>(LLVM::ICmpPredicate::ult, next, number(count));
    b.create<LLVM::CondBrOp>(more, body, ValueRange{next}, rest, ValueRange{});
    b.setInsertionPointToEnd(rest);
  }

  LLVM::LLVMFuncOp caller, callee;
  ImplicitLocOpBuilder b;
  DataLayout layout;
};

struct WrapEntry : impl::WrapEntryBase<WrapEntry> {
  using Base::Base;

  LogicalResult addPorts(ArrayRef<std::string> texts, BundlePlan &plan, std::vector<Port> &ports) {
    for (const StringRef text : texts) {
      const auto [name, typeText] = text.rsplit('=');
      const auto type = dyn_cast_or_null<RankedTensorType>(parseType(typeText, &getContext()));
      if (!type || !storageBytes(type) || !numpyType(type.getElementType()))
        return emitError(getOperation().getLoc())
               << "'" << text << "' is not of the form NAME=tensor<2x8xf32>, with fixed sizes";
      ports.push_back({name.str(), type, plan.mutableSize});
      plan.mutableSize += alignedSize(*storageBytes(type));
    }
    return success();
  }

  LogicalResult addInPlace(BundlePlan &plan) {
    for (const StringRef text : inPlace) {
      const auto [name, number] = text.rsplit('=');
      size_t position = 0;
      if (number.getAsInteger(10, position) || position >= plan.inputs.size())
        return emitError(getOperation().getLoc()) << "'" << text << "' names no argument";
      plan.outputs.emplace_back(plan.inputs[position]).name = name;
    }
    return success();
  }

  LogicalResult wrap(ModuleOp module) {
    SymbolTable symbols(module);
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(function);
    if (!callee || callee.isExternal())
      return emitError(module.getLoc()) << "the module defines no llvm.func @" << function;
    BundlePlan plan;
    if (failed(addPorts(inputs, plan, plan.inputs)) ||
        failed(addPorts(outputs, plan, plan.outputs)) || failed(addInPlace(plan)))
      return failure();
    OpBuilder builder(&getContext());
    const Type pointer = LLVM::LLVMPointerType::get(&getContext());
    auto caller = builder.create<LLVM::LLVMFuncOp>(
        callee.getLoc(), "stepwell_call",
        LLVM::LLVMFunctionType::get(builder.getI32Type(), {pointer, pointer, pointer}));
    plan.entry = symbols.insert(caller).str();
    if (failed(Caller(caller, callee).build(plan, outputs.size())))
      return emitError(callee.getLoc())
             << "@" << function << " has the type " << callee.getFunctionType()
             << ", which no stock calling convention makes of these inputs and outputs";
    attachPlan(module, plan);
    return success();
  }

  void runOnOperation() override {
    if (hasPlan(getOperation()))
      markAllAnalysesPreserved();
    else if (failed(wrap(getOperation())))
      signalPassFailure();
  }
};

} // namespace
} // namespace stepwell
