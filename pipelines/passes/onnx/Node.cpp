// One ONNX operator on its way to linalg.
#include "pipelines/passes/onnx/Node.h"

#include "pipelines/passes/Signedness.h"
#include "pipelines/passes/onnx/Dialect.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

struct Declined {
  std::string reason;
};

std::string spelled(Type type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

std::string spelled(SizesRef shape) {
  return "[" +
         llvm::join(llvm::map_range(shape, [](int64_t size) { return std::to_string(size); }),
                    ", ") +
         "]";
}

bool isUnknown(Type type) {
  return getElementTypeOrSelf(type) == onnxOpaqueType(type.getContext(), "unknown");
}

bool isSupported(Type element) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         (element.isInteger() &&
          llvm::is_contained({1U, 8U, 16U, 32U, 64U}, element.getIntOrFloatBitWidth()));
}

void checkType(const Node &node, const Twine &what, Type type) {
  if (!isa<TensorType>(type) || !isSupported(getElementTypeOrSelf(type)))
    node.decline(what + " has the type " + spelled(getElementTypeOrSelf(type)) +
                 ", which is not supported");
}

void checkOp(const Node &node) {
  node.require(!node.hasAttribute(onnxFaultAttribute), node.text(onnxFaultAttribute));
  node.require(node.op->getNumRegions() == 0 || isNamed(node.op, "onnx.If") ||
                   isNamed(node.op, "onnx.Loop") || isNamed(node.op, "onnx.Scan"),
               "it holds a graph");
  for (auto [index, type] : llvm::enumerate(node.op->getOperandTypes()))
    if (node.has(index)) {
      checkType(node, "operand " + Twine(index), type);
      node.require(cast<ShapedType>(type).hasStaticShape(),
                   "the shape of operand " + Twine(index) + " is open");
    }
  for (auto [index, type] : llvm::enumerate(node.op->getResultTypes()))
    if (node.wants(index) && !isUnknown(type))
      checkType(node, "result " + Twine(index), type);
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
    const auto type = RankedTensorType::get(node.checked(shapeOf(made)), element);
    // Exporters leave stale shapes behind, which ONNX Runtime also overrules.
    if (failed(verifyCompatibleShape(type, own.getType())))
      node.remark = "gives " + spelled(type) + ", where the model says " + spelled(own.getType());
    own.setType(type);
    if (type.getNumElements() == 0)
      made = node.arrays.constant(
          DenseElementsAttr::get(cast<ShapedType>(made.getType()), ArrayRef<Attribute>()));
  }
}

} // namespace

std::optional<Results> lower(Node &node, const Lowering &lowering) {
  try {
    checkOp(node);
    Results results = lowering(node);
    typeResults(node, results);
    return results;
  } catch (const Declined &declined) {
    node.reason = declined.reason;
    return std::nullopt;
  }
}

DenseElementsAttr constantOf(Value value) {
  Operation *maker = value.getDefiningOp();
  if (isa_and_present<UnrealizedConversionCastOp>(maker) && maker->getNumOperands() == 1)
    return constantOf(maker->getOperand(0));
  if (!maker || !(isNamed(maker, "arith.constant") || isNamed(maker, "onnx.Constant")))
    return nullptr;
  auto elements = maker->getAttrOfType<DenseIntOrFPElementsAttr>("value");
  if (!elements || !isSupported(elements.getElementType()))
    return nullptr;
  return elements.bitcast(withoutSign(elements.getElementType()));
}

Value withElement(Arrays &arrays, Value tensor, Type element) {
  if (elementOf(tensor) == element)
    return tensor;
  const Type type = cast<ShapedType>(tensor.getType()).clone(element);
  return arrays.create<UnrealizedConversionCastOp>(type, tensor).getResult(0);
}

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
  if (number.isFloat() && to.isUnsignedInteger(64))
    return {*number.builder, number.builder->createOrFold<arith::FPToUIOp>(target, number.value)};
  // What is too great for a narrow integer wraps around, as in the runtimes.
  if (number.isFloat() && target.isInteger() && !target.isInteger(1))
    return number.toInt(64).to(target);
  return number.to(target, from.isUnsignedInteger());
}

Node::Node(Operation *op, Arrays &arrays) : op(op), arrays(arrays) {
  if (has(0))
    resultElement = getElementTypeOrSelf(op->getOperand(0));
}

void Node::decline(const Twine &why) const { throw Declined{why.str()}; }

void Node::require(bool holds, const Twine &why) const {
  if (!holds)
    decline(why);
}

bool Node::has(unsigned operand) const {
  return operand < count() && !isa<NoneType>(op->getOperand(operand).getType());
}

bool Node::wants(unsigned result) const {
  return result < op->getNumResults() && !op->getResult(result).use_empty();
}

Value Node::own(unsigned operand) const {
  require(has(operand), "it lacks operand " + Twine(operand));
  return op->getOperand(operand);
}

void Node::requireAlike(ArrayRef<unsigned> operands) const {
  for (unsigned operand : operands)
    if (has(operand) && element(operand) != element(operands[0]))
      decline("it mixes " + spelled(element(operands[0])) + " with " + spelled(element(operand)));
}

void Node::requireShape(unsigned operand, SizesRef expected) const {
  if (shape(operand) != expected)
    decline("operand " + Twine(operand) + " has the shape " + spelled(shape(operand)) + ", not " +
            spelled(expected));
}

Value Node::stored(unsigned operand) {
  if (DenseElementsAttr value = constantOf(own(operand)))
    return arrays.constant(value);
  return withElement(arrays, own(operand), withoutSign(element(operand)));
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
  return arrays.at(arrays.reshape(stored(operand), {}), {});
}

bool Node::isConstant(unsigned operand) const {
  return countOf(shape(operand)) == 0 || constantOf(own(operand));
}

DenseElementsAttr Node::elements(unsigned operand) const {
  require(isConstant(operand), "operand " + Twine(operand) + " must be a constant");
  return countOf(shape(operand)) == 0 ? nullptr : constantOf(own(operand));
}

Sizes Node::integers(unsigned operand) const {
  require(element(operand).isInteger(), "operand " + Twine(operand) + " must hold integers");
  const bool isSigned = !isUnsigned(operand) && !element(operand).isInteger(1);
  Sizes values;
  if (DenseElementsAttr all = elements(operand))
    for (const APInt &value : all.getValues<APInt>())
      values.push_back(isSigned ? value.getSExtValue()
                                : static_cast<int64_t>(value.getZExtValue()));
  return values;
}

SmallVector<double> Node::floats(unsigned operand) const {
  if (element(operand).isInteger())
    return llvm::to_vector_of<double>(integers(operand));
  SmallVector<double> values;
  if (DenseElementsAttr all = elements(operand))
    for (const APFloat &value : all.getValues<APFloat>())
      values.push_back(value.convertToDouble());
  return values;
}

std::optional<Sizes> Node::list(StringRef attribute, unsigned operand) const {
  if (hasAttribute(attribute))
    return integers(attribute, {});
  return has(operand) ? std::optional(integers(operand)) : std::nullopt;
}

Sizes Node::declaredShape(unsigned operand, unsigned result) {
  auto type = result < op->getNumResults() ? dyn_cast<ShapedType>(op->getResult(result).getType())
                                           : nullptr;
  require(type && type.hasStaticShape(),
          "operand " + Twine(operand) + " decides a shape, and is not a constant");
  remark = "keeps the shape that the model declares, whatever operand " + std::to_string(operand) +
           " holds at run time";
  return checked(type.getShape());
}

template <typename Kind> Kind Node::attribute(StringRef name) const {
  const Attribute value = op->getAttr(name);
  require(!value || isa<Kind>(value), "its attribute " + name + " is of the wrong kind");
  return cast_or_null<Kind>(value);
}

int64_t Node::integer(StringRef name, int64_t usual) const {
  const auto value = attribute<IntegerAttr>(name);
  return value ? value.getValue().getSExtValue() : usual;
}

double Node::number(StringRef name, double usual) const {
  const auto value = attribute<FloatAttr>(name);
  return value ? value.getValueAsDouble() : usual;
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
  checkType(*this, "its attribute " + name, UnrankedTensorType::get(type));
  return type;
}

int64_t Node::opset() const {
  auto version = op->getParentOfType<ModuleOp>()->getAttrOfType<IntegerAttr>(onnxOpsetAttribute);
  require(version != nullptr, "the module lacks the attribute " + onnxOpsetAttribute);
  return version.getValue().getSExtValue();
}

int64_t Node::axis(int64_t given, int64_t rank) const {
  require(given >= -rank && given < rank,
          "a tensor of rank " + Twine(rank) + " has no axis " + Twine(given));
  return given < 0 ? given + rank : given;
}

Sizes Node::axes(SizesRef given, int64_t rank) const {
  Sizes all;
  for (int64_t one : given) {
    require(!llvm::is_contained(all, axis(one, rank)), "it names an axis twice");
    all.push_back(axis(one, rank));
  }
  return all;
}

Sizes Node::checked(SizesRef shape) const {
  constexpr double mostElements = 1e15;
  double elements = 1;
  for (int64_t size : shape)
    if (elements *= std::max(static_cast<double>(size), 1.0); size < 0 || elements > mostElements)
      decline("no tensor can have the shape " + spelled(shape));
  return Sizes(shape);
}

Sizes Node::broadcastShape(ArrayRef<SizesRef> shapes) const {
  if (std::optional<Sizes> shape = stepwell::broadcastShape(shapes))
    return *shape;
  const auto texts = llvm::map_to_vector(shapes, [](SizesRef shape) { return spelled(shape); });
  decline("the shapes " + llvm::join(texts, " and ") + " do not broadcast");
}

Value Node::map(ValueRange inputs, Arrays::Body element) {
  broadcastShape(llvm::map_to_vector(inputs, shapeOf));
  return arrays.map(inputs, element);
}

Value Node::reshape(Value input, SizesRef shape) {
  if (countOf(checked(shape)) != countOf(shapeOf(input)))
    decline("the shape " + spelled(shapeOf(input)) + " cannot become " + spelled(shape));
  return arrays.reshape(input, shape);
}

Value Node::broadcast(Value input, SizesRef shape) {
  if (SizesRef(broadcastShape({shapeOf(input), checked(shape)})) != shape)
    decline("the shape " + spelled(shapeOf(input)) + " does not broadcast to " + spelled(shape));
  if (countOf(shape) == countOf(shapeOf(input)))
    return arrays.reshape(input, shape);
  // linalg takes the bounds of its loops from operands, so the shape is one.
  const Value bounds = arrays.create<tensor::EmptyOp>(shape, elementOf(input));
  return arrays.map({input, bounds}, [](Scalars x) { return x[0]; });
}

} // namespace stepwell::onnx
