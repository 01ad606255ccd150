// Arithmetic on single numbers, written as C++ expressions.
#include "pipelines/passes/arrays/Scalar.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/APSInt.h"

#include <numbers>

using namespace mlir;
using namespace mlir::arith;

namespace stepwell {
namespace {

template <typename Op, typename... Arguments> Scalar make(Scalar near, Arguments... arguments) {
  return {*near.builder, near.builder->createOrFold<Op>(arguments...)};
}

template <typename FloatOp, typename IntOp> Scalar binary(Scalar left, Term right) {
  const Value other = right.beside(left).value;
  return left.isFloat() ? make<FloatOp>(left, left.value, other)
                        : make<IntOp>(left, left.value, other);
}

Scalar compare(Scalar left, Term right, CmpFPredicate onFloats, CmpIPredicate onIntegers) {
  const Value other = right.beside(left).value;
  if (left.type().isInteger(1) && onIntegers != CmpIPredicate::eq)
    onIntegers = onIntegers == CmpIPredicate::slt ? CmpIPredicate::ult : CmpIPredicate::ule;
  return left.isFloat() ? make<CmpFOp>(left, onFloats, left.value, other)
                        : make<CmpIOp>(left, onIntegers, left.value, other);
}

/// Two integer divisions trap: by zero, and of the least value by -1.
Scalar safeDivisor(Scalar dividend, Scalar divisor) {
  if (APInt known; divisor.isFloat() || (matchPattern(divisor.value, m_ConstantInt(&known)) &&
                                         !known.isZero() && !known.isAllOnes()))
    return divisor;
  const Scalar least = Scalar::extreme(*divisor.builder, divisor.type(), false);
  return select(equal(divisor, 0) | (equal(divisor, -1) & equal(dividend, least)), divisor.like(1),
                divisor);
}

Scalar haveOppositeSigns(Scalar left, Scalar right) {
  return ((left < 0) & (right > 0)) | ((left > 0) & (right < 0));
}

} // namespace

Scalar Scalar::constant(ImplicitLocOpBuilder &builder, Type type, double number) {
  if (isa<FloatType>(type))
    return {builder, builder.create<ConstantOp>(builder.getFloatAttr(type, number))};
  // INT64_MAX arrives rounded up, and a cast of that would be undefined.
  llvm::APSInt whole(64, /*isUnsigned=*/false);
  bool exact = false;
  APFloat(number).convertToInteger(whole, APFloat::rmTowardZero, &exact);
  const unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return {builder,
          builder.create<ConstantOp>(builder.getIntegerAttr(type, whole.sextOrTrunc(width)))};
}

Scalar Scalar::extreme(ImplicitLocOpBuilder &builder, Type type, bool greatest) {
  if (isa<FloatType>(type))
    return constant(builder, type, greatest ? INFINITY : -INFINITY);
  if (type.isInteger(1))
    return constant(builder, type, greatest ? 1 : 0);
  const unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  const APInt value = greatest ? APInt::getSignedMaxValue(width) : APInt::getSignedMinValue(width);
  return {builder, builder.create<ConstantOp>(builder.getIntegerAttr(type, value))};
}

Scalar Scalar::to(Type target, bool isUnsigned) const {
  isUnsigned |= type().isInteger(1);
  if (type() == target)
    return *this;
  if (target.isInteger(1))
    return !equal(*this, 0);
  if (type().isIndex() || target.isIndex()) {
    if (isFloat() || isa<FloatType>(target))
      return toInt(64).to(target);
    return isUnsigned ? make<IndexCastUIOp>(*this, target, value)
                      : make<IndexCastOp>(*this, target, value);
  }
  const bool widens = target.getIntOrFloatBitWidth() > type().getIntOrFloatBitWidth();
  if (isFloat() && isa<FloatType>(target))
    return widens ? make<ExtFOp>(*this, target, value) : make<TruncFOp>(*this, target, value);
  if (isFloat())
    return make<FPToSIOp>(*this, target, value);
  if (isa<FloatType>(target))
    return isUnsigned ? make<UIToFPOp>(*this, target, value) : make<SIToFPOp>(*this, target, value);
  if (!widens)
    return make<TruncIOp>(*this, target, value);
  return isUnsigned ? make<ExtUIOp>(*this, target, value) : make<ExtSIOp>(*this, target, value);
}

Scalar Scalar::saturated(Type integer, bool isUnsigned) const {
  const Scalar number = type().isF64() ? *this : toFloat();
  const int bits = static_cast<int>(integer.getIntOrFloatBitWidth());
  const double end = std::ldexp(1, isUnsigned ? bits : bits - 1), start = isUnsigned ? 0 : -end;
  // The conversion itself is undefined out of range, so it never sees such a number.
  const Value inside = select((number > start) & (number < end), number, 0).value;
  if (isUnsigned) {
    const Scalar whole = make<FPToUIOp>(number, integer, inside);
    return select(number >= end, whole.like(-1), whole);
  }
  return select(number >= end, extreme(*builder, integer, true),
                select(number <= start, extreme(*builder, integer, false),
                       make<FPToSIOp>(number, integer, inside)));
}

Scalar Scalar::math(StringRef name, Scalars more) const {
  SmallVector<Value> operands{value}, folded;
  for (Scalar operand : more)
    operands.push_back(operand.value);
  Operation *op = builder->OpBuilder::create(
      builder->getLoc(), builder->getStringAttr("math." + name), operands, type());
  if (failed(builder->tryFold(op, folded)) || folded.empty())
    return {*builder, op->getResult(0)};
  op->erase();
  return {*builder, folded[0]};
}

Scalar operator+(Scalar left, Term right) { return binary<AddFOp, AddIOp>(left, right); }
Scalar operator-(Scalar left, Term right) { return binary<SubFOp, SubIOp>(left, right); }
Scalar operator*(Scalar left, Term right) { return binary<MulFOp, MulIOp>(left, right); }
Scalar operator/(Scalar left, Term right) {
  return binary<DivFOp, DivSIOp>(left, safeDivisor(left, right.beside(left)));
}
Scalar operator%(Scalar left, Term right) {
  return binary<RemFOp, RemSIOp>(left, safeDivisor(left, right.beside(left)));
}
Scalar floorDiv(Scalar left, Scalar right) {
  if (left.isFloat())
    return (left / right).math("floor");
  return left / right - haveOppositeSigns(left % right, right).to(left.type());
}
Scalar floorMod(Scalar left, Scalar right) {
  const Scalar rest = left % right;
  return select(haveOppositeSigns(rest, right), rest + right, rest);
}
Scalar operator&(Scalar left, Term right) { return binary<AndIOp, AndIOp>(left, right); }
Scalar operator|(Scalar left, Term right) { return binary<OrIOp, OrIOp>(left, right); }
Scalar operator<<(Scalar left, Term right) { return binary<ShLIOp, ShLIOp>(left, right); }
Scalar operator>>(Scalar left, Term right) { return binary<ShRSIOp, ShRSIOp>(left, right); }
Scalar min(Scalar left, Term right) {
  return left.type().isInteger(1) ? left & right : binary<MinimumFOp, MinSIOp>(left, right);
}
Scalar max(Scalar left, Term right) {
  return left.type().isInteger(1) ? left | right : binary<MaximumFOp, MaxSIOp>(left, right);
}

Scalar operator<(Scalar left, Term right) {
  return compare(left, right, CmpFPredicate::OLT, CmpIPredicate::slt);
}
Scalar operator<=(Scalar left, Term right) {
  return compare(left, right, CmpFPredicate::OLE, CmpIPredicate::sle);
}
Scalar operator>(Scalar left, Term right) { return right.beside(left) < left; }
Scalar operator>=(Scalar left, Term right) { return right.beside(left) <= left; }
Scalar equal(Scalar left, Term right) {
  return compare(left, right, CmpFPredicate::OEQ, CmpIPredicate::eq);
}

Scalar operator!(Scalar truth) { return equal(truth, 0); }
Scalar operator-(Scalar number) {
  return number.isFloat() ? make<NegFOp>(number, number.value) : number.like(0) - number;
}
Scalar abs(Scalar number) { return number.isFloat() ? number.math("absf") : max(number, -number); }
Scalar select(Scalar condition, Scalar yes, Term no) {
  return make<SelectOp>(yes, condition.value, yes.value, no.beside(yes).value);
}

Scalar gelu(Scalar x, bool approximate) {
  if (!approximate)
    return x * 0.5 * ((x * (1 / std::numbers::sqrt2)).math("erf") + 1);
  const Scalar inner = (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi);
  return x * 0.5 * (inner.math("tanh") + 1);
}

} // namespace stepwell
