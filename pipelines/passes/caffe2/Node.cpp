// One caffe2 op as its rule sees it, and the means to write it as ONNX's ops.
#include "pipelines/passes/caffe2/Node.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace stepwell::caffe2 {

Result<int64_t> axisWithin(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return Error{"its axis " + std::to_string(axis) + " is outside a tensor of rank " +
                 std::to_string(rank)};
  return axis < 0 ? axis + rank : axis;
}

Error misfit(StringRef what, Value value, Value input) {
  return {"its " + what.str() + ", " + shapeWords(shapeOf(value)) + ", does not fit its input, " +
          shapeWords(shapeOf(input))};
}

Node::Node(Operation *op, const Constants &constants)
    : op(op), constants(constants), builder(op->getContext()) {
  builder.setInsertionPointToEnd(&built);
}

std::optional<Sizes> Node::known(Value value) const {
  DenseElementsAttr elements = constants.lookup(value);
  if (!elements)
    matchPattern(value, m_Constant(&elements));
  if (!elements || elements.getNumElements() > longestShape ||
      !(elements.getElementType().isSignlessInteger(32) ||
        elements.getElementType().isSignlessInteger(64)))
    return std::nullopt;
  Sizes values;
  for (const APInt &element : elements.getValues<APInt>())
    values.push_back(element.getSExtValue());
  return values;
}

template <typename Kind> Kind Node::argument(StringRef name) {
  const auto given = op->getAttrOfType<Kind>(name);
  if (!given && has(name))
    fault = "its argument " + name.str() + " is of the wrong kind";
  return given;
}

int64_t Node::integer(StringRef name, int64_t otherwise) {
  const auto given = argument<IntegerAttr>(name);
  return given ? given.getValue().getSExtValue() : otherwise;
}

float Node::real(StringRef name, float otherwise) {
  if (op->getAttrOfType<IntegerAttr>(name))
    return static_cast<float>(integer(name, 0));
  const auto given = argument<FloatAttr>(name);
  return given ? static_cast<float>(given.getValueAsDouble()) : otherwise;
}

StringRef Node::text(StringRef name, StringRef otherwise) {
  const auto given = argument<StringAttr>(name);
  return given ? given.getValue() : otherwise;
}

Sizes Node::integers(StringRef name) {
  const auto given = argument<DenseI64ArrayAttr>(name);
  return given ? Sizes(given.asArrayRef()) : Sizes();
}

bool Node::channelsLast() {
  const StringRef order = text("order", "NCHW");
  if (!order.equals_insensitive("NCHW") && !order.equals_insensitive("NHWC"))
    fault = "its order is neither NCHW nor NHWC";
  return order.equals_insensitive("NHWC");
}

Value Node::onnx(StringRef type, ValueRange operands, ArrayRef<int64_t> shape,
                 ArrayRef<Setting> settings, Type element) {
  OperationState state(op->getLoc(), "onnx." + type.str());
  state.addOperands(operands);
  state.addTypes(RankedTensorType::get(shape, element ? element : elementOf(operands[0])));
  for (const auto &[name, value] : settings)
    if (const auto *whole = std::get_if<int64_t>(&value))
      state.addAttribute(name, builder.getI64IntegerAttr(*whole));
    else if (const auto *number = std::get_if<float>(&value))
      state.addAttribute(name, builder.getF32FloatAttr(*number));
    else if (const auto *word = std::get_if<StringRef>(&value))
      state.addAttribute(name, builder.getStringAttr(*word));
    else
      state.addAttribute(name, builder.getDenseI64ArrayAttr(std::get<Sizes>(value)));
  return builder.create(state)->getResult(0);
}

Value Node::map(StringRef type, ValueRange operands, ArrayRef<Setting> settings) {
  return onnx(type, operands, shapeOf(operands[0]), settings);
}

Value Node::constant(DenseElementsAttr elements) {
  return builder.create<arith::ConstantOp>(op->getLoc(), elements);
}

Value Node::list(ArrayRef<int64_t> values, Type element) {
  return constant(integerElements(
      RankedTensorType::get({std::ssize(values)}, element ? element : builder.getI64Type()),
      values));
}

Value Node::scalar(float value) {
  const Type element = elementOf(in(0));
  return constant(DenseElementsAttr::get(RankedTensorType::get({}, element),
                                         Attribute(builder.getFloatAttr(element, value))));
}

Value Node::reshape(Value value, ArrayRef<int64_t> shape) {
  if (shapeOf(value) == shape)
    return value;
  if (const std::optional<Sizes> values = known(value))
    return constant(integerElements(RankedTensorType::get(shape, elementOf(value)), *values));
  SmallVector<Setting> settings;
  if (llvm::is_contained(shape, 0))
    settings.push_back({"allowzero", 1});
  return onnx("Reshape", {value, list(shape)}, shape, settings);
}

Value Node::transpose(Value value, ArrayRef<int64_t> axes) {
  if (llvm::is_sorted(axes))
    return value;
  const SizesRef shape = shapeOf(value);
  return onnx("Transpose", value,
              llvm::map_to_vector(axes, [&](int64_t axis) { return shape[axis]; }),
              {{"perm", Sizes(axes)}});
}

Value Node::toOnnxOrder(Value value) {
  return channelsLast() && rankOf(value) > 2 ? transpose(value, channelsFirstOrder(rankOf(value)))
                                             : value;
}

Value Node::toOwnOrder(Value value) {
  return channelsLast() && rankOf(value) > 2 ? transpose(value, channelsLastOrder(rankOf(value)))
                                             : value;
}

} // namespace stepwell::caffe2
