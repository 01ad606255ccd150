// ONNX's convolutions: plain, transposed and quantized.
#include "pipelines/passes/onnx/Quantization.h"
#include "pipelines/passes/onnx/Windows.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

/// The filter's spatial sizes.
FailureOr<SizesRef> windowOf(const Node &node, Value filter) {
  TRY(node.require(node.rank(0) > 2 && rankOf(filter) == node.rank(0),
                   "its input and its filter must have one rank, of 3 or more"));
  TRY(node.require(countOf(shapeOf(filter)) > 0, "its filter is empty"));
  const SizesRef window = shapeOf(filter).drop_front(2);
  TRY(node.require(SizesRef(node.integers("kernel_shape", window)) == window,
                   "its kernel_shape is not that of its filter"));
  return window;
}

/// The input and the result are channels-last. The filter is as ONNX has it.
Value slideFilter(Node &node, Value input, Value filter, ArrayRef<Slide> slides) {
  Arrays &arrays = node.arrays;
  const int64_t groups = node.integer("group", 1), depth = shapeOf(filter)[1];
  node.expect(groups > 0 && shapeOf(input).back() / depth == groups &&
                  shapeOf(input).back() % depth == 0 && shapeOf(filter)[0] % groups == 0,
              "the channels of its input and its filter do not fit its group");
  const Scalar zero = arrays.number(elementOf(input), 0);
  if (groups == 1 || depth > 1)
    return convolve(arrays, input, channelsLast(arrays, filter), slides, zero, {zero, multiplyAdd});
  Sizes shape(shapeOf(filter));
  shape.erase(shape.begin() + 1);
  auto order = llvm::to_vector(llvm::seq(rankOf(filter) - 1));
  std::rotate(order.begin(), order.begin() + 1, order.end());
  return convolveDepthwise(arrays, input, arrays.transpose(arrays.reshape(filter, shape), order),
                           slides, zero, {zero, multiplyAdd});
}

FailureOr<Value> convolution(Node &node, Value input, Value filter) {
  const SmallVector<Slide> slides = TRY(slidesOf(node, TRY(windowOf(node, filter))));
  return slideFilter(node, channelsLast(node.arrays, input), filter, slides);
}

FailureOr<Value> withBias(Node &node, Value sums, unsigned operand) {
  if (!node.has(operand))
    return sums;
  TRY(node.requireShape(operand, shapeOf(sums).back()));
  const Value bias = node.numbers(operand);
  TRY(node.require(elementOf(bias) == elementOf(sums), "its bias has the wrong type"));
  return node.map({sums, bias}, plus);
}

FailureOr<Values> finished(Node &node, Value sums) {
  return Values{channelsFirst(node.arrays, node.narrowed(TRY(withBias(node, sums, 2))))};
}

FailureOr<Values> conv(Node &node) {
  TRY(node.requireAlike({0, 1}));
  return finished(node, TRY(convolution(node, node.reals(0), node.reals(1))));
}

/// Reverses the last axis of a matrix. A weight stays a constant.
Value reversed(Arrays &arrays, Value matrix) {
  const int64_t length = shapeOf(matrix)[1];
  const DenseElementsAttr weight = constantOf(matrix);
  if (!weight)
    return arrays.slice(matrix, {0, length - 1}, shapeOf(matrix), {1, -1});
  if (weight.isSplat())
    return matrix;
  std::vector<char> bytes = weight.getRawData();
  const int64_t width = weight.getElementType().getIntOrFloatBitWidth() / 8;
  for (auto row = bytes.begin(); row != bytes.end(); row += length * width)
    for (int64_t tap = 0; tap < length / 2; ++tap)
      std::swap_ranges(row + tap * width, row + (tap + 1) * width,
                       row + (length - 1 - tap) * width);
  return arrays.constant(DenseElementsAttr::getFromRawBuffer(weight.getType(), bytes));
}

/// The filter of the plain convolution that a transposed one is, over an input with gaps.
FailureOr<Value> mirroredFilter(Node &node, Value filter) {
  Arrays &arrays = node.arrays;
  Sizes shape(shapeOf(filter));
  const int64_t groups = node.integer("group", 1), taps = countOf(shapeOf(filter).drop_front(2));
  TRY(node.require(groups > 0 && shape[0] % groups == 0, "its filter does not fit its group"));
  const int64_t inputs = shape[0] / groups, outputs = shape[1];
  filter = reversed(arrays, arrays.reshape(filter, {shape[0] * outputs, taps}));
  filter = arrays.transpose(arrays.reshape(filter, {groups, inputs, outputs, taps}), {0, 2, 1, 3});
  shape[0] = groups * outputs;
  shape[1] = inputs;
  return arrays.reshape(filter, shape);
}

FailureOr<Values> convTranspose(Node &node) {
  TRY(node.requireAlike({0, 1}));
  TRY(node.require(countOf(node.shape(0)) > 0, "its input is empty"));
  const Value filter = node.reals(1);
  SmallVector<Slide> slides = TRY(slidesOf(node, TRY(windowOf(node, filter))));
  const Sizes extra = TRY(spatialAttribute(node, "output_padding", 0, 0));
  const Sizes asked = node.integers("output_shape", {});
  TRY(node.require(asked.empty() || asked.size() >= slides.size(),
                   "its output_shape is too short"));
  const StringRef padding = node.text("auto_pad");
  Sizes before(node.rank(0), 0), after = before, gaps = before;
  for (auto [axis, slide] : llvm::enumerate(slides)) {
    const int64_t size = node.shape(0)[axis + 2], spread = (size - 1) * slide.stride + 1;
    const int64_t whole = spread + slide.span() - 1 + extra[axis];
    int64_t length = whole - slide.before - slide.after;
    if (!asked.empty() || padding.starts_with("SAME")) {
      length = asked.empty() ? size * slide.stride : SizesRef(asked).take_back(slides.size())[axis];
      const int64_t cut = std::max<int64_t>(whole - length, 0);
      slide.before = padding == "SAME_UPPER" ? cut / 2 : cut - cut / 2;
    }
    TRY(node.require(length > 0 && length <= INT32_MAX, "its result would have no proper size"));
    before[axis + 1] = slide.span() - 1 - slide.before;
    after[axis + 1] = length + slide.before - spread;
    gaps[axis + 1] = slide.stride - 1;
    slide = {.size = slide.size, .dilation = slide.dilation};
  }
  const Value input = padOrCrop(node, channelsLast(node.arrays, node.reals(0)), before, after,
                                node.arrays.number(elementOf(filter), 0), gaps);
  return finished(node, slideFilter(node, input, TRY(mirroredFilter(node, filter)), slides));
}

FailureOr<Values> convInteger(Node &node) {
  const Value sums =
      TRY(convolution(node, TRY(centred(node, 0, 2, 1)), TRY(centred(node, 1, 3, 0))));
  return Values{channelsFirst(node.arrays, sums)};
}

FailureOr<Values> quantizedConv(Node &node) {
  const Value sums = TRY(withBias(
      node, TRY(convolution(node, TRY(centred(node, 0, 2, 1)), TRY(centred(node, 3, 5, 0)))), 8));
  const Value scales[]{node.reshape(node.reals(1), {}), TRY(perAxis(node, node.reals(4), 0, 1)),
                       node.reshape(node.reals(6), {})};
  return Values{channelsFirst(node.arrays, requantized(node, sums, scales, 7))};
}

} // namespace

void addConvolutions(Lowerings &table) {
  const KnownAttributes window = windowAttributes() + KnownAttributes{"group"};
  table["Conv"] = {conv, window};
  table["ConvTranspose"] = {convTranspose,
                            window + KnownAttributes{"output_padding", "output_shape"}};
  table["ConvInteger"] = {convInteger, window};
  table["QLinearConv"] = {quantizedConv, window};
}

} // namespace stepwell::onnx
