// One ONNX operator on its way to linalg.
#include "pipelines/passes/onnx/Node.h"

#include "pipelines/passes/Retyping.h"
#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

std::string printed(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

bool isUnknown(Type type) {
  return getElementTypeOrSelf(type) == onnxOpaqueType(type.getContext(), "unknown");
}

bool isSupported(Type element) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         (element.isInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()));
}

void checkType(const Twine &what, Type type) {
  if (!isa<TensorType>(type) || !isSupported(getElementTypeOrSelf(type)))
    decline(what + " has the type " + printed(getElementTypeOrSelf(type)) +
            ", which is not supported");
}

void checkOp(const Node &node) {
  node.require(!node.hasAttribute(onnxFaultAttribute), node.text(onnxFaultAttribute));
  node.require(node.op->getNumRegions() == 0 || isNamed(node.op, "onnx.If") ||
                   isNamed(node.op, "onnx.Loop") || isNamed(node.op, "onnx.Scan"),
               "it holds a graph");
  for (auto [index, type] : llvm::enumerate(node.op->getOperandTypes()))
    if (node.has(index)) {
      checkType("operand " + Twine(index), type);
      node.require(cast<ShapedType>(type).hasStaticShape(),
                   "the shape of operand " + Twine(index) + " is open");
    }
  for (auto [index, type] : llvm::enumerate(node.op->getResultTypes()))
    if (node.wants(index) && !isUnknown(type))
      checkType("result " + Twine(index), type);
}

void typeResults(Node &node, Results &results) {
  results.resize(node.op->getNumResults());
  for (auto [index, own, made] : llvm::enumerate(node.op->getResults(), results)) {
    if (!node.wants(index))
      continue;
    node.require(made != nullptr, "its result " + Twine(index) + " is not supported");
    Type element = getElementTypeOrSelf(own);
    // A branch or a loop gives what its graph gives, last of all.
    if (isUnknown(element) && node.op->getNumRegions() > 0)
      element = elementOf(
          node.op->getRegion(0).front().back().getOperands().take_back(results.size())[index]);
    if (isUnknown(element))
      element = node.resultElement && withoutSign(node.resultElement) == elementOf(made)
                    ? node.resultElement
                    : elementOf(made);
    node.require(withoutSign(element) == elementOf(made),
                 "the type that the model gives its result does not follow from its operands");
    const auto type = RankedTensorType::get(checkedShape(shapeOf(made)), element);
    // Exporters leave stale shapes behind, which ONNX Runtime also overrules.
    if (failed(verifyCompatibleShape(type, own.getType())))
      node.remark = "gives " + printed(type) + ", where the model says " + printed(own.getType());
    own.setType(type);
    if (type.getNumElements() == 0)
      made = node.arrays.constant(
          DenseElementsAttr::get(cast<ShapedType>(made.getType()), ArrayRef<Attribute>()));
  }
}

} // namespace

Scalar widened(Scalar number, Type type) {
  if (type.isUnsignedInteger())
    return number.to(number.builder->getIntegerType(2 * type.getIntOrFloatBitWidth()), true);
  return type.isF16() || type.isBF16() ? number.toFloat() : number;
}

Scalar converted(Scalar number, Type from, Type to) {
  const Type target = withoutSign(to);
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

Node::Node(Operation *op, int64_t foldLimit) : Draft(op, foldLimit) {
  if (has(0))
    resultElement = getElementTypeOrSelf(op->getOperand(0));
}

bool Node::lower(const Rule &rule) {
  return attempt([&] {
    checkOp(*this);
    // Opset 1 has this on many operators, as a hint for reusing memory.
    requireKnown(rule.attributes + KnownAttributes{"consumed_inputs"});
    Results made = rule.lowering(*this);
    typeResults(*this, made);
    return made;
  });
}

bool Node::wants(unsigned result) const {
  return result < op->getNumResults() && !op->getResult(result).use_empty();
}

void Node::requireAlike(ArrayRef<unsigned> operands) const {
  for (unsigned operand : operands)
    if (has(operand) && element(operand) != element(operands[0]))
      decline("it mixes " + printed(element(operands[0])) + " with " + printed(element(operand)));
}

Value Node::stored(unsigned operand) {
  return storedAs(operand, withoutSign(own(operand).getType()));
}

Value Node::numbers(unsigned operand) {
  const Type type = element(operand);
  require(!type.isUnsignedInteger(64), "it does not compute with ui64");
  if (!type.isUnsignedInteger() && !type.isF16() && !type.isBF16())
    return stored(operand);
  return arrays.map(stored(operand), [&](Scalars x) { return widened(x[0], type); });
}

Value Node::reals(unsigned operand) {
  require(isa<FloatType>(element(operand)), "operand " + Twine(operand) + " must hold floats");
  return numbers(operand);
}

Value Node::narrowed(Value numbers) {
  if (elementOf(numbers) == withoutSign(element(0)))
    return numbers;
  return arrays.map(numbers, [&](Scalars x) { return converted(x[0], x[0].type(), element(0)); });
}

Scalar Node::single(unsigned operand) {
  require(countOf(shape(operand)) == 1, "operand " + Twine(operand) + " must be one number");
  return arrays.only(stored(operand));
}

std::optional<Sizes> Node::list(StringRef attribute, unsigned operand) const {
  if (hasAttribute(attribute))
    return integers(attribute, {});
  return has(operand) ? std::optional(integers(operand)) : std::nullopt;
}

StringRef Node::text(StringRef name, StringRef usual) const {
  const auto value = attribute<StringAttr>(name);
  return value ? value.getValue() : usual;
}

StringRef Node::choice(StringRef name, ArrayRef<StringRef> known) const {
  const StringRef value = text(name).empty() ? known[0] : text(name);
  require(llvm::is_contained(known, value), "its " + name + " '" + value + "' is not supported");
  return value;
}

Sizes Node::integers(StringRef name, SizesRef usual) const {
  const auto value = attribute<DenseI64ArrayAttr>(name);
  return Sizes(value ? value.asArrayRef() : usual);
}

Type Node::typeNamed(StringRef name, Type usual) const {
  const Type type = flag(name) ? onnxElementType(op->getContext(), integer(name)) : usual;
  require(type != nullptr, "it lacks the attribute " + name);
  checkType("its attribute " + name, UnrankedTensorType::get(type));
  return type;
}

int64_t Node::opset() const {
  auto version = op->getParentOfType<ModuleOp>()->getAttrOfType<IntegerAttr>(onnxOpsetAttribute);
  require(version != nullptr, "the module lacks the attribute " + onnxOpsetAttribute);
  return version.getValue().getSExtValue();
}

} // namespace stepwell::onnx
