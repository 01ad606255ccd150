// One TFLite operator on its way to linalg.
#include "pipelines/passes/tfl/Operator.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell::tfl {

/// Only these ops make complex numbers, take them apart, or move them unseen.
static bool takesComplex(Operation *op) {
  static constexpr StringLiteral names[]{"tfl.complex_abs",   "tfl.expand_dims", "tfl.imag",
                                         "tfl.real",          "tfl.reshape",     "tfl.rfft2d",
                                         "tfl.shape",         "tfl.slice",       "tfl.squeeze",
                                         "tfl.strided_slice", "tfl.transpose"};
  return llvm::is_contained(names, op->getName().getStringRef());
}

static LogicalResult checkOp(const Operator &op) {
  auto holdsNumbers = [&](Type type) {
    const Type storage = isa<TensorType>(type) ? Encoding(type).storage : nullptr;
    return storage && (!isa<ComplexType>(storage) || takesComplex(op.op));
  };
  for (auto [index, type] : llvm::enumerate(op.op->getOperandTypes())) {
    if (!op.has(index))
      continue;
    TRY(op.require(holdsNumbers(type),
                   "operand " + Twine(index) + " holds neither integers nor real numbers"));
    TRY(op.require(cast<ShapedType>(type).hasStaticShape(),
                   "the shape of operand " + Twine(index) + " is dynamic"));
  }
  TRY(op.require(op.op->getNumResults() > 0, "it has no result"));
  for (Type type : op.op->getResultTypes())
    TRY(op.require(holdsNumbers(type), "its result holds neither integers nor real numbers"));
  // The other kernels only clamp, and skip a fused tanh without a word.
  const StringRef name = op.op->getName().stripDialect();
  const bool hasTanh = name.ends_with("lstm") ||
                       (!op.output().quantized() &&
                        (name.ends_with("rnn") || name == "svdf" || name == "fully_connected"));
  return op.require(llvm::is_contained({"", "RELU", "RELU6", "RELU_N1_TO_1"}, op.activation()) ||
                        (hasTanh && op.activation() == "TANH"),
                    "it has the fused activation " + op.activation());
}

FailureOr<Values> Operator::lower(const Rule &rule) {
  TRY(checkOp(*this));
  TRY(requireKnown(rule.attributes));
  const Values made = TRY(rule.lowering(*this));
  TRY(require(made.size() == op->getNumResults(), "it has the wrong number of results"));
  for (auto [value, type] : llvm::zip(made, resultTypes))
    TRY(require(succeeded(verifyCompatibleShape(value.getType(), type)) &&
                    elementOf(value) == Encoding(type).storage,
                "the type that the file gives its result does not follow from its operands"));
  for (auto [value, type] : llvm::zip(made, resultTypes))
    type = cast<TensorType>(type).clone(shapeOf(value));
  return made;
}

Value Operator::stored(unsigned operand) {
  return storedAs(operand, storedType(own(operand).getType()));
}

FailureOr<Sizes> Operator::declaredShape(unsigned late) const {
  const auto type = cast<ShapedType>(op->getResult(0).getType());
  TRY(require(type.hasStaticShape(),
              "operand " + Twine(late) + " decides a shape, and is not a constant"));
  return Sizes(type.getShape());
}

LogicalResult Operator::checkDeclared(Scalar agrees) {
  return check(agrees, "has operands that do not give the shape that the file declares, and for "
                       "which the program was compiled");
}

Value Operator::real(unsigned operand) { return encoding(operand).decode(arrays, stored(operand)); }

Value Operator::encoded(Value real) {
  const Encoding result = output();
  if (!result.quantized() && elementOf(real) == result.storage)
    return real;
  return arrays.map(real, [&](Scalars x) { return result.encode(x[0]); });
}

FailureOr<int64_t> Operator::single(unsigned operand) const {
  TRY(require(countOf(shape(operand)) == 1, "operand " + Twine(operand) + " must be one number"));
  return TRY(integers(operand))[0];
}

StringRef Operator::text(StringRef name) const {
  const Attribute value = op->getAttr(name);
  if (auto opaque = dyn_cast_or_null<OpaqueAttr>(value))
    return opaque.getAttrData().rsplit(' ').second;
  return isa_and_present<StringAttr>(value) ? cast<StringAttr>(value).getValue() : "";
}

StringRef Operator::activation() const {
  const StringRef name = text("fused_activation_function");
  return name == "NONE" ? "" : name;
}

} // namespace stepwell::tfl
