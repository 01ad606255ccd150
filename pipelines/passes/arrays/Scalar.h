// Arithmetic on single numbers, written as C++ expressions. Integers count as signed, but for i1,
// in which true is greater than false.
#pragma once

#include "mlir/IR/ImplicitLocOpBuilder.h"

namespace stepwell {

/// Each operation builds an op at the builder's insertion point, or folds.
class Scalar {
public:
  Scalar(mlir::ImplicitLocOpBuilder &builder, mlir::Value value)
      : builder(&builder), value(value) {}
  static Scalar constant(mlir::ImplicitLocOpBuilder &builder, mlir::Type type, double number);
  /// The least or the greatest value of a type; for floats, infinity.
  static Scalar extreme(mlir::ImplicitLocOpBuilder &builder, mlir::Type type, bool greatest);

  /// A constant of the same type.
  Scalar like(double number) const { return constant(*builder, type(), number); }
  mlir::Type type() const { return value.getType(); }
  bool isFloat() const { return mlir::isa<mlir::FloatType>(type()); }
  /// As C converts. i1 becomes 0 or 1.
  Scalar to(mlir::Type target, bool isUnsigned = false) const;
  /// A float rounded toward zero, or else the nearest value of the integer type. NaN gives 0.
  Scalar saturated(mlir::Type integer, bool isUnsigned = false) const;
  Scalar toInt(unsigned width) const { return to(builder->getIntegerType(width)); }
  Scalar toFloat() const { return to(builder->getF32Type()); }
  Scalar toIndex() const { return to(builder->getIndexType()); }
  /// An op of the math dialect: "exp", "powf".
  Scalar math(llvm::StringRef name, llvm::ArrayRef<Scalar> more = {}) const;

  mlir::ImplicitLocOpBuilder *builder;
  mlir::Value value;
};
using Scalars = llvm::ArrayRef<Scalar>;
/// A position in a tensor.
using Indices = llvm::SmallVector<Scalar, 6>;

/// A right-hand side. A plain number takes the type of the left.
class Term {
public:
  Term(Scalar scalar) : scalar(scalar) {}
  Term(std::integral auto number) : number(static_cast<double>(number)) {}
  Term(double number) : number(number) {}
  Scalar beside(Scalar left) const { return scalar ? *scalar : left.like(number); }

private:
  std::optional<Scalar> scalar;
  double number = 0;
};

Scalar operator+(Scalar left, Term right);
Scalar operator-(Scalar left, Term right);
Scalar operator*(Scalar left, Term right);
/// Integers round toward zero. Dividing one by zero gives no particular value, and does not trap.
Scalar operator/(Scalar left, Term right);
Scalar operator%(Scalar left, Term right);
/// The quotient, rounded down.
Scalar floorDiv(Scalar left, Scalar right);
/// The remainder with the sign of the divisor.
Scalar floorMod(Scalar left, Scalar right);
Scalar operator&(Scalar left, Term right);
Scalar operator|(Scalar left, Term right);
Scalar operator<<(Scalar left, Term right);
Scalar operator>>(Scalar left, Term right);
Scalar operator<(Scalar left, Term right);
Scalar operator<=(Scalar left, Term right);
Scalar operator>(Scalar left, Term right);
Scalar operator>=(Scalar left, Term right);
Scalar equal(Scalar left, Term right);
Scalar operator!(Scalar truth);
Scalar operator-(Scalar number);
Scalar min(Scalar left, Term right);
Scalar max(Scalar left, Term right);
Scalar abs(Scalar number);
Scalar select(Scalar condition, Scalar yes, Term no);
inline Scalar clamp(Scalar number, Term low, Term high) { return min(max(number, low), high); }
inline Scalar logistic(Scalar x) { return x.like(1) / ((-x).math("exp") + 1); }
Scalar gelu(Scalar x, bool approximate);

// The usual bodies of loop nests.
inline Scalar plus(Scalars x) { return x[0] + x[1]; }
inline Scalar multiplyAdd(Scalars x) { return x[2] + x[0] * x[1]; }

} // namespace stepwell
