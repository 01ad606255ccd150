// One caffe2 op as its rule sees it, and the means to write it as ONNX's ops.
#include "pipelines/passes/caffe2/Node.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace stepwell::caffe2 {

/// Model helpers put these on ops of any type. They choose an algorithm or a library, or say
/// nothing to an op whose rule does not read them.
static const KnownAttributes hints{"algo",
                                   "convolution_transform_strategy",
                                   "cudnn_exhaustive_search",
                                   "cudnn_state",
                                   "deterministic",
                                   "enable_tensor_core",
                                   "exhaustive_search",
                                   "force_algo",
                                   "force_algo_fwd",
                                   "force_algo_dgrad",
                                   "force_algo_wgrad",
                                   "is_test",
                                   "net_pos",
                                   "order",
                                   "shared_buffer",
                                   "use_cudnn",
                                   "ws_nbytes_limit",
                                   atDefault("float16_compute", 0)};

bool hasKnownShape(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && elementCount(tensor.getShape());
}

FailureOr<Values> Node::lower(const Rule &rule) {
  TRY(require(count() >= rule.fewestInputs && count() <= rule.mostInputs,
              "it is not supported with " + Twine(count()) + " inputs"));
  TRY(require(op->getNumResults() > 0, "it has no output"));
  TRY(require(llvm::all_of(op->getOperandTypes(), hasKnownShape),
              "the shape of an input is not known"));
  for (const Value input : op->getOperands())
    TRY(require(!rule.needsFloats ||
                    (isa<FloatType>(elementOf(input)) && elementOf(input) == element(0)),
                "its inputs are not floats of one type"));
  const Values results = TRY(rule.lower(*this));
  if (!llvm::all_of(ValueRange(results).getTypes(), hasKnownShape))
    return decline("its result is too large");
  for (auto [type, made] : llvm::zip(resultTypes, results))
    type = made.getType();
  if (const std::optional<std::string> why = unknownAttributeOf(op, rule.arguments + hints))
    arrays.decline(*why);
  for (size_t output = results.size(); output < op->getNumResults(); ++output)
    expect(op->getResult(output).use_empty(),
           "its output number " + Twine(output + 1) + " is used, which only training computes");
  return results;
}

LogicalResult Node::misfit(StringRef what, Value value, Value input) const {
  return decline("its " + what + ", " + shapeWords(shapeOf(value)) + ", does not fit its input, " +
                 shapeWords(shapeOf(input)));
}

std::optional<Sizes> Node::known(Value value) const {
  DenseElementsAttr elements = constants ? constants->lookup(value) : nullptr;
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

float Node::real(StringRef name, float otherwise) const {
  return op->getAttrOfType<IntegerAttr>(name) ? static_cast<float>(integer(name))
                                              : static_cast<float>(number(name, otherwise));
}

bool Node::channelsLast() {
  const StringRef order = text("order", "NCHW");
  expect(order.equals_insensitive("NCHW") || order.equals_insensitive("NHWC"),
         "its order is neither NCHW nor NHWC");
  return order.equals_insensitive("NHWC");
}

Value Node::onnx(StringRef type, ValueRange operands, ArrayRef<int64_t> shape,
                 ArrayRef<Setting> settings, Type element) {
  OperationState state(op->getLoc(), "onnx." + type.str());
  state.addOperands(operands);
  state.addTypes(RankedTensorType::get(shape, element ? element : elementOf(operands[0])));
  for (const auto &[name, value] : settings)
    if (const auto *whole = std::get_if<int64_t>(&value))
      state.addAttribute(name, arrays.getI64IntegerAttr(*whole));
    else if (const auto *number = std::get_if<float>(&value))
      state.addAttribute(name, arrays.getF32FloatAttr(*number));
    else if (const auto *word = std::get_if<StringRef>(&value))
      state.addAttribute(name, arrays.getStringAttr(*word));
    else
      state.addAttribute(name, arrays.getDenseI64ArrayAttr(std::get<Sizes>(value)));
  return arrays.OpBuilder::create(state)->getResult(0);
}

Value Node::map(StringRef type, ValueRange operands, ArrayRef<Setting> settings) {
  return onnx(type, operands, shapeOf(operands[0]), settings);
}

Value Node::list(ArrayRef<int64_t> values, Type element) {
  return arrays.constant(integerElements(
      RankedTensorType::get({std::ssize(values)}, element ? element : arrays.getI64Type()),
      values));
}

Value Node::scalar(float value) {
  const Type element = elementOf(in(0));
  return arrays.constant(DenseElementsAttr::get(RankedTensorType::get({}, element),
                                                Attribute(arrays.getFloatAttr(element, value))));
}

Value Node::reshape(Value value, ArrayRef<int64_t> shape) {
  if (shapeOf(value) == shape)
    return value;
  if (const std::optional<Sizes> values = known(value))
    return arrays.constant(
        integerElements(RankedTensorType::get(shape, elementOf(value)), *values));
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
