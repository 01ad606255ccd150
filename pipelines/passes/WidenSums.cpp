// Gives the running sum of a linalg op a wider type where its own would drift. The result is
// rounded once, at the end.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/arrays/Arrays.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_WIDENSUMS
#include "pipelines/passes/Passes.h.inc"

namespace {

/// A sum of products in f64 takes twice the time, so it starts only beyond the usual layers, which
/// have up to 3 x 3 x 512 terms.
constexpr int64_t longestSumOfProducts = 5000;

/// The op that adds a term to this result, if nothing else sees the sum so far.
Operation *adderOf(linalg::LinalgOp op, unsigned result) {
  const Value total = op.getRegionOutputArgs()[result];
  Operation *last = op.getBlock()->getTerminator()->getOperand(result).getDefiningOp();
  return isa_and_present<arith::AddFOp, complex::AddOp>(last) && last->hasOneUse() &&
                 total.hasOneUse() && *total.user_begin() == last
             ? last
             : nullptr;
}

arith::MulFOp productIn(Operation *adder) {
  for (const Value operand : adder->getOperands())
    if (auto product = operand.getDefiningOp<arith::MulFOp>();
        product && product->hasOneUse() && product->getBlock() == adder->getBlock())
      return product;
  return nullptr;
}

/// Null if the result is no sum, or if its own type serves.
Type widerType(linalg::LinalgOp op, unsigned result) {
  Operation *adder = adderOf(op, result);
  if (!adder)
    return nullptr;
  int64_t terms = 1;
  for (auto [size, kind] : llvm::zip(op.getStaticLoopRanges(), op.getIteratorTypesArray()))
    terms *= linalg::isReductionIterator(kind) ? size : 1;
  const Type own = adder->getResult(0).getType();
  const auto complex = dyn_cast<ComplexType>(own);
  if (!complex && !isa<FloatType>(own))
    return nullptr;
  Builder builder(op);
  const Type wide = terms > (productIn(adder) ? longestSumOfProducts : longestFloatSum)
                        ? builder.getF64Type()
                        : builder.getF32Type();
  if (terms < 2 || wide.getIntOrFloatBitWidth() <=
                       (complex ? complex.getElementType() : own).getIntOrFloatBitWidth())
    return nullptr;
  return complex ? ComplexType::get(wide) : wide;
}

Scalar converted(Scalar number, Type type) {
  const auto complex = dyn_cast<ComplexType>(type);
  if (!complex)
    return number.to(type);
  ImplicitLocOpBuilder &b = *number.builder;
  auto part = [&](Value value) { return Scalar(b, value).to(complex.getElementType()).value; };
  const Value real = part(b.create<complex::ReOp>(number.value));
  return {b, b.create<complex::CreateOp>(type, real, part(b.create<complex::ImOp>(number.value)))};
}

void widenOperands(Arrays &arrays, Operation *op, Type wide) {
  arrays.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands())
    if (operand.get().getType() != wide)
      operand.set(converted({arrays, operand.get()}, wide).value);
  op->getResult(0).setType(wide);
}

void widen(linalg::GenericOp op, unsigned number, Type wide) {
  Arrays arrays(op.getLoc(), op);
  OpOperand &start = *op.getDpsInitOperand(number);
  Value result = op.getResult(number);
  const Type own = elementOf(result);
  if (auto fill = start.get().getDefiningOp<linalg::FillOp>();
      fill && fill.value().getType() == own)
    start.set(arrays.filled(shapeOf(result), converted({arrays, fill.value()}, wide)));
  else
    start.set(arrays.map(start.get(), [&](Scalars x) { return converted(x[0], wide); }));

  Operation *adder = adderOf(op, number);
  Value(op.getRegionOutputArgs()[number]).setType(wide);
  if (arith::MulFOp product = productIn(adder))
    widenOperands(arrays, product, wide);
  widenOperands(arrays, adder, wide);

  result.setType(start.get().getType());
  arrays.setInsertionPointAfter(op);
  const Value rounded = arrays.map(result, [&](Scalars x) { return converted(x[0], own); });
  result.replaceAllUsesExcept(rounded, rounded.getDefiningOp());
}

struct WidenSums : impl::WidenSumsBase<WidenSums> {
  void runOnOperation() override {
    getOperation().walk([](linalg::LinalgOp op) {
      if (!op.hasPureTensorSemantics() || op.hasDynamicShape())
        return;
      const SmallVector<Type> types = llvm::map_to_vector(
          llvm::seq(op->getNumResults()), [&](unsigned result) { return widerType(op, result); });
      if (llvm::count(types, Type()) == std::ssize(types))
        return;
      IRRewriter rewriter(op);
      auto generic = dyn_cast<linalg::GenericOp>(*op);
      if (!generic)
        generic = linalg::generalizeNamedOp(rewriter, op).value_or(nullptr);
      for (auto [result, type] : llvm::enumerate(types))
        if (generic && type)
          widen(generic, result, type);
    });
  }
};

} // namespace
} // namespace stepwell
