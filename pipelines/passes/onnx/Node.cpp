// One ONNX operator on its way to linalg.
#include "pipelines/passes/onnx/Node.h"

#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Support/DebugStringHelper.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

bool isUnknown(Type type) {
  return getElementTypeOrSelf(type) == onnxOpaqueType(type.getContext(), "unknown");
}

/// Whether the op converts narrow numbers, or only moves its elements.
bool takesNarrowTypes(Operation *op) {
  static constexpr StringLiteral names[]{
      "Cast",    "CastLike", "Concat",    "Constant", "DequantizeLinear",
      "Expand",  "Flatten",  "Gather",    "Identity", "QuantizeLinear",
      "Reshape", "Shape",    "Size",      "Slice",    "Split",
      "Squeeze", "Tile",     "Transpose", "Unsqueeze"};
  return llvm::is_contained(names, op->getName().getStringRef().split('.').second);
}

bool isSupported(Type element) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         (element.isInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()));
}

LogicalResult checkType(const Node &node, const Twine &what, Type type) {
  const Type element = getElementTypeOrSelf(type);
  if (isa<TensorType>(type) &&
      (isSupported(element) || (isNarrow(element) && takesNarrowTypes(node.op))))
    return success();
  return node.decline(what + " has the type " + debugString(element) + ", which is not supported");
}

LogicalResult checkOp(const Node &node) {
  TRY(node.require(!node.hasAttribute(onnxFaultAttribute), node.text(onnxFaultAttribute)));
  TRY(node.require(node.op->getNumRegions() == 0 || isNamed(node.op, "onnx.If") ||
                       isNamed(node.op, "onnx.Loop") || isNamed(node.op, "onnx.Scan"),
                   "it holds a graph"));
  for (auto [index, type] : llvm::enumerate(node.op->getOperandTypes()))
    if (node.has(index)) {
      TRY(checkType(node, "operand " + Twine(index), type));
      TRY(node.require(cast<ShapedType>(type).hasStaticShape(),
                       "the shape of operand " + Twine(index) + " is dynamic"));
    }
  for (auto [index, type] : llvm::enumerate(node.op->getResultTypes()))
    if (node.wants(index) && !isUnknown(type))
      TRY(checkType(node, "result " + Twine(index), type));
  return success();
}

FailureOr<Values> withTypes(Node &node, Values results) {
  results.resize(node.op->getNumResults());
  for (auto [index, own, made] : llvm::enumerate(node.op->getResults(), results)) {
    if (!node.wants(index))
      continue;
    TRY(node.require(made != nullptr, "its result " + Twine(index) + " is not supported"));
    Type element = getElementTypeOrSelf(own);
    // A branch or a loop gives what its graph gives, last of all.
    if (isUnknown(element) && node.op->getNumRegions() > 0)
      element = elementOf(
          node.op->getRegion(0).front().back().getOperands().take_back(results.size())[index]);
    if (isUnknown(element))
      element = node.resultElement && storedType(node.resultElement) == elementOf(made)
                    ? node.resultElement
                    : elementOf(made);
    TRY(node.require(storedType(element) == elementOf(made),
                     "the type that the model gives its result does not follow from its operands"));
    const auto type = RankedTensorType::get(node.arrays.checkedShape(shapeOf(made)), element);
    TRY(node.status());
    // Exporters leave stale shapes behind, which ONNX Runtime also overrules.
    if (failed(verifyCompatibleShape(type, own.getType())))
      node.remark =
          "gives " + debugString(type) + ", where the model says " + debugString(own.getType());
    node.resultTypes[index] = type;
    if (type.getNumElements() == 0)
      made = node.arrays.constant(
          DenseElementsAttr::get(cast<ShapedType>(made.getType()), ArrayRef<Attribute>()));
  }
  TRY(node.status());
  return results;
}

} // namespace

Scalar widened(Scalar number, Type type) {
  if (isNarrow(type))
    return decodeNarrow(number, type);
  if (type.isUnsignedInteger())
    return number.to(number.builder->getIntegerType(2 * type.getIntOrFloatBitWidth()), true);
  return type.isF16() || type.isBF16() ? number.toFloat() : number;
}

Scalar converted(Scalar number, Type from, Type to, const Rounding &rounding) {
  if (isNarrow(from)) {
    number = decodeNarrow(number, from);
    from = number.type();
  }
  if (isNarrow(to)) {
    const Type wide =
        to.isInteger() ? Type(number.builder->getI32Type()) : number.builder->getF32Type();
    return encodeNarrow(converted(number, from, wide), to, rounding);
  }
  const Type target = storedType(to);
  if (number.type() == target)
    return number;
  if (number.isFloat())
    number = widened(number, from);
  if (target.isF16() || target.isBF16())
    return number.to(number.builder->getF32Type(), from.isUnsignedInteger()).to(target);
  // ONNX leaves a float that is out of range undefined. The runtimes reach a narrow integer by way
  // of a signed one that holds it, and so wrap around.
  if (number.isFloat() && target.isInteger() && !target.isInteger(1)) {
    const unsigned bits = target.getIntOrFloatBitWidth() + (to.isUnsignedInteger() ? 1 : 0);
    const Type holder = number.builder->getIntegerType(bits <= 32 ? 32 : 64);
    return number.saturated(holder, bits > 64).to(target);
  }
  return number.to(target, from.isUnsignedInteger());
}

Node::Node(Operation *op, int64_t foldLimit) : OpLowering(op, foldLimit) {
  if (has(0))
    resultElement = getElementTypeOrSelf(op->getOperand(0));
}

FailureOr<Values> Node::lower(const Rule &rule) {
  TRY(checkOp(*this));
  // Opset 1 has this on many operators, as a hint for reusing memory.
  TRY(requireKnown(rule.attributes + KnownAttributes{"consumed_inputs"}));
  return withTypes(*this, TRY(rule.lowering(*this)));
}

bool Node::wants(unsigned result) const {
  return result < op->getNumResults() && !op->getResult(result).use_empty();
}

LogicalResult Node::requireAlike(ArrayRef<unsigned> operands) const {
  for (unsigned operand : operands)
    if (has(operand) && element(operand) != element(operands[0]))
      return decline("it mixes " + debugString(element(operands[0])) + " with " +
                     debugString(element(operand)));
  return status();
}

Value Node::stored(unsigned operand) {
  if (const DenseElementsAttr value = constantOf(own(operand)))
    return arrays.constant(storedElements(value));
  return storedAs(operand, storedType(own(operand).getType()));
}

Value Node::numbers(unsigned operand) {
  const Type type = element(operand);
  expect(!type.isUnsignedInteger(64), "it does not compute with ui64");
  if (!type.isUnsignedInteger() && !type.isF16() && !type.isBF16() && !isNarrow(type))
    return stored(operand);
  return arrays.map(stored(operand), [&](Scalars x) { return widened(x[0], type); });
}

Value Node::reals(unsigned operand) {
  expect(isa<FloatType>(element(operand)), "operand " + Twine(operand) + " must hold floats");
  return arrays.reason ? arrays.poison(shape(operand)) : numbers(operand);
}

Value Node::narrowed(Value numbers) {
  if (elementOf(numbers) == storedType(element(0)))
    return numbers;
  return arrays.map(numbers, [&](Scalars x) { return converted(x[0], x[0].type(), element(0)); });
}

Scalar Node::single(unsigned operand) {
  expect(countOf(shape(operand)) == 1, "operand " + Twine(operand) + " must be one number");
  return arrays.only(stored(operand));
}

FailureOr<Sizes> Node::list(StringRef attribute, unsigned operand, SizesRef usual) const {
  return hasAttribute(attribute) || !has(operand) ? integers(attribute, usual) : integers(operand);
}

StringRef Node::choice(StringRef name, ArrayRef<StringRef> known) const {
  const StringRef value = text(name).empty() ? known[0] : text(name);
  expect(llvm::is_contained(known, value), "its " + name + " '" + value + "' is not supported");
  return value;
}

Type Node::typeNamed(StringRef name, Type usual) const {
  const Type type = flag(name) ? onnxElementType(op->getContext(), integer(name)) : usual;
  expect(type != nullptr, "it lacks the attribute " + name);
  const bool valid =
      type && succeeded(checkType(*this, "its attribute " + name, UnrankedTensorType::get(type)));
  return valid ? type : arrays.getF32Type();
}

Rounding Node::rounding() const {
  return {.saturates = integer("saturate", 1) != 0,
          .saturatesInfinity = opset() >= 24,
          .mode = choice("round_mode", {"up", "down", "nearest"})};
}

int64_t Node::opset() const {
  auto version = op->getParentOfType<ModuleOp>()->getAttrOfType<IntegerAttr>(onnxOpsetAttribute);
  expect(version != nullptr, "the module lacks the attribute " + onnxOpsetAttribute);
  return version ? version.getValue().getSExtValue() : 0;
}

} // namespace stepwell::onnx
