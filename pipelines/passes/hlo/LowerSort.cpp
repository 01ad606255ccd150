// Lowers mhlo.sort and mhlo.topk. Both sort the positions along one dimension with a bottom-up
// merge sort, which is stable and ends whatever the comparator answers, and then gather.
#include "pipelines/passes/hlo/HloSupport.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_LOWERHLOSORT
#include "pipelines/passes/Passes.h.inc"

namespace {

using Predicate = arith::CmpIPredicate;
/// Builds an i1: whether the element at the first indices goes strictly before the other.
using Precedes = function_ref<Value(ValueRange, ValueRange)>;

SmallVector<Value> withIndex(ValueRange indices, int64_t dimension, Value index) {
  SmallVector<Value> changed(indices);
  changed[dimension] = index;
  return changed;
}

/// Merges each pair of neighbouring sorted runs of `width` from one row of `rows` into the other.
void mergeRuns(Arrays &b, Value rows, Value from, Value width,
               function_ref<Value(Value, Value)> precedes) {
  OpBuilder::InsertionGuard guard(b);
  int64_t length = cast<MemRefType>(rows.getType()).getDimSize(1);
  Value one = b.index(1).value;
  Value size = b.index(length).value;
  Value to = b.create<arith::SubIOp>(one, from);
  auto pairs = b.create<scf::ForOp>(b.index(0).value, size, b.create<arith::AddIOp>(width, width));
  b.setInsertionPointToStart(pairs.getBody());
  Value start = pairs.getInductionVar();
  Value middle = b.create<arith::MinUIOp>(b.create<arith::AddIOp>(start, width), size);
  Value end = b.create<arith::MinUIOp>(b.create<arith::AddIOp>(middle, width), size);

  auto merge = b.create<scf::ForOp>(start, end, one, ValueRange{start, middle});
  b.setInsertionPointToStart(merge.getBody());
  Value left = merge.getRegionIterArg(0);
  Value right = merge.getRegionIterArg(1);
  auto headOf = [&](Value cursor) -> Value {
    Value inside = b.create<arith::MinUIOp>(cursor, b.index(length - 1).value);
    return b.create<memref::LoadOp>(rows, ValueRange{from, inside});
  };
  Value leftHead = headOf(left);
  Value rightHead = headOf(right);
  Value leftSpent = b.create<arith::CmpIOp>(Predicate::uge, left, middle);
  Value rightRemains = b.create<arith::CmpIOp>(Predicate::ult, right, end);
  Value rightFirst = b.create<arith::OrIOp>(leftSpent, precedes(rightHead, leftHead));
  Value takeRight = b.create<arith::AndIOp>(rightRemains, rightFirst);
  b.create<memref::StoreOp>(b.create<arith::SelectOp>(takeRight, rightHead, leftHead), rows,
                            ValueRange{to, merge.getInductionVar()});
  Value nextLeft = b.create<arith::SelectOp>(takeRight, left, b.create<arith::AddIOp>(left, one));
  Value nextRight =
      b.create<arith::SelectOp>(takeRight, b.create<arith::AddIOp>(right, one), right);
  b.create<scf::YieldOp>(ValueRange{nextLeft, nextRight});
}

/// A tensor that holds, for each sorted element, its former position along `dimension`.
Value sortedPositions(Arrays &b, ArrayRef<int64_t> shape, int64_t dimension, Precedes precedes) {
  int64_t length = shape[dimension];
  int64_t rounds = length > 1 ? llvm::Log2_64_Ceil(length) : 0;
  Value positions = b.create<memref::AllocOp>(MemRefType::get(shape, b.getIndexType()));
  Value rows = b.create<memref::AllocOp>(MemRefType::get({2, length}, b.getIndexType()));
  Value one = b.index(1).value;
  auto repeat = [&](ArrayRef<int64_t> counts, function_ref<void(ValueRange)> body) {
    forEachIndex(b, counts, {}, [&](ValueRange indices, ValueRange) {
      body(indices);
      return SmallVector<Value>();
    });
  };

  SmallVector<int64_t> slices(shape);
  slices[dimension] = 1;
  repeat(slices, [&](ValueRange slice) {
    auto at = [&](Value position) { return withIndex(slice, dimension, position); };
    repeat(length, [&](ValueRange i) {
      b.create<memref::StoreOp>(i[0], rows, ValueRange{b.index(0).value, i[0]});
    });
    repeat(rounds, [&](ValueRange round) {
      Value from = b.create<arith::AndIOp>(round[0], one);
      Value width = b.create<arith::ShLIOp>(one, round[0]);
      mergeRuns(b, rows, from, width, [&](Value x, Value y) { return precedes(at(x), at(y)); });
    });
    repeat(length, [&](ValueRange i) {
      Value sorted = b.create<memref::LoadOp>(rows, ValueRange{b.index(rounds % 2).value, i[0]});
      b.create<memref::StoreOp>(sorted, positions, at(i[0]));
    });
  });
  return b.create<bufferization::ToTensorOp>(RankedTensorType::get(shape, b.getIndexType()),
                                             positions, /*restrict=*/true, /*writable=*/false);
}

Value generate(Arrays &b, Type type, function_ref<Value(ValueRange)> element) {
  // The op's builder moves the insertion point of `b` into its body.
  Value tensor = b.create<tensor::GenerateOp>(withoutSign(type), ValueRange{},
                                              [&](OpBuilder &, Location, ValueRange indices) {
                                                b.create<tensor::YieldOp>(element(indices));
                                              });
  return castTo(b, tensor, type);
}

Value gather(Arrays &b, Type type, Value source, Value positions, int64_t dimension) {
  return generate(b, type, [&](ValueRange indices) -> Value {
    Value position = b.create<tensor::ExtractOp>(positions, indices);
    return b.create<tensor::ExtractOp>(source, withIndex(indices, dimension, position));
  });
}

LogicalResult lowerSort(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() == 0 || !llvm::all_of(op->getOperandTypes(), isStaticTensor))
    return rewriter.notifyMatchFailure(op, "it needs tensors of static shape");
  ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  if (!llvm::equal(op->getOperandTypes(), op->getResultTypes()) ||
      llvm::any_of(op->getOperands(), [&](Value operand) { return shapeOf(operand) != shape; }))
    return rewriter.notifyMatchFailure(op, "it needs operands and results of one shape");
  auto attribute = op->getAttrOfType<IntegerAttr>("dimension");
  auto rank = static_cast<int64_t>(shape.size());
  int64_t dimension = attribute ? attribute.getValue().getSExtValue() : -1;
  if (dimension < -rank || dimension >= rank)
    return rewriter.notifyMatchFailure(op, "its dimension is out of range");
  dimension = (dimension + rank) % rank;
  SmallVector<Type> pairs;
  for (Value operand : op->getOperands())
    pairs.append(2, scalarTensorOf(operand));
  Type truth = RankedTensorType::get({}, rewriter.getI1Type());
  if (op->getNumRegions() != 1 || !hasSignature(op->getRegion(0), pairs, truth))
    return rewriter.notifyMatchFailure(
        op, "it needs a comparator from two elements of each operand to a tensor<i1>");

  Arrays b(op->getLoc(), rewriter);
  auto operands = llvm::map_to_vector(op->getOperands(),
                                      [&](Value operand) { return castToSignless(b, operand); });
  Value positions = sortedPositions(b, shape, dimension, [&](ValueRange x, ValueRange y) {
    SmallVector<Value> elements;
    for (Value operand : operands)
      for (ValueRange indices : {x, y})
        elements.push_back(b.create<tensor::ExtractOp>(operand, indices));
    return callOnScalars(b, op->getRegion(0), elements).front();
  });
  SmallVector<Value> results;
  for (auto [type, operand] : llvm::zip_equal(op->getResultTypes(), operands))
    results.push_back(gather(b, type, operand, positions, dimension));
  rewriter.replaceOp(op, results);
  return success();
}

/// A signed integer that orders floats as XLA does: -NaN, -Inf, ..., -0, +0, ..., +Inf, +NaN.
Value totalOrderKey(Arrays &b, Value number) {
  unsigned width = number.getType().getIntOrFloatBitWidth();
  Type integer = b.getIntegerType(width);
  auto constant = [&](int64_t value) -> Value {
    return b.create<arith::ConstantOp>(b.getIntegerAttr(integer, value));
  };
  Value bits = b.create<arith::BitcastOp>(integer, number);
  Value sign = b.create<arith::ShRSIOp>(bits, constant(width - 1));
  return b.create<arith::XOrIOp>(bits, b.create<arith::ShRUIOp>(sign, constant(1)));
}

LogicalResult lowerTopK(Operation *op, PatternRewriter &rewriter) {
  if (op->getNumOperands() != 1 || op->getNumResults() != 2 ||
      !llvm::all_of(op->getOperandTypes(), isStaticTensor) || shapeOf(op->getOperand(0)).empty())
    return rewriter.notifyMatchFailure(op, "it needs one tensor of static shape");
  auto type = cast<RankedTensorType>(op->getOperand(0).getType());
  Type element = type.getElementType();
  if (!element.isIntOrFloat())
    return rewriter.notifyMatchFailure(op, "it needs integers or floats");
  auto k = op->getAttrOfType<IntegerAttr>("k");
  SmallVector<int64_t> kept(type.getShape());
  if (!k || k.getValue().ugt(kept.back()))
    return rewriter.notifyMatchFailure(op, "it needs a k within its last dimension");
  kept.back() = k.getValue().getSExtValue();
  Type valuesType = type.clone(kept);
  Type indicesType = type.clone(kept, rewriter.getI32Type());
  if (op->getResult(0).getType() != valuesType || op->getResult(1).getType() != indicesType)
    return rewriter.notifyMatchFailure(op, "it must give k values and k i32 indices");

  auto largest = op->getAttrOfType<BoolAttr>("largest");
  bool isUnsigned = element.isUnsignedInteger() || element.isInteger(1);
  Predicate order = isUnsigned ? Predicate::ult : Predicate::slt;
  if (!largest || largest.getValue())
    order = isUnsigned ? Predicate::ugt : Predicate::sgt;

  Arrays b(op->getLoc(), rewriter);
  Value operand = castToSignless(b, op->getOperand(0));
  auto keyAt = [&](ValueRange indices) {
    Value value = b.create<tensor::ExtractOp>(operand, indices);
    return isa<FloatType>(element) ? totalOrderKey(b, value) : value;
  };
  int64_t last = type.getRank() - 1;
  Value positions = sortedPositions(b, type.getShape(), last, [&](ValueRange x, ValueRange y) {
    Value first = keyAt(x);
    return b.create<arith::CmpIOp>(order, first, keyAt(y)).getResult();
  });
  Value values = gather(b, valuesType, operand, positions, last);
  Value indices = generate(b, indicesType, [&](ValueRange at) -> Value {
    return b.create<arith::IndexCastOp>(b.getI32Type(), b.create<tensor::ExtractOp>(positions, at));
  });
  rewriter.replaceOp(op, {values, indices});
  return success();
}

struct LowerHloSort : impl::LowerHloSortBase<LowerHloSort> {
  void runOnOperation() override {
    applyPatterns(getOperation(), {declaring({"dimension", "is_stable"}, {"mhlo.sort", lowerSort}),
                                   declaring({"k", "largest"}, {"mhlo.topk", lowerTopK})});
  }
};

} // namespace
} // namespace stepwell
