// Caffe2's ops that slide a window over an image: convolutions, pooling and padding.
#include "pipelines/passes/caffe2/Node.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

enum LegacyPad : uint8_t { Explicit, Valid, Same, CaffePooling };

/// An argument such as `stride` is also spelled `strides`, or `stride_h` and `stride_w`.
FailureOr<Sizes> spelledOut(Node &node, const std::string &name, StringRef suffixes, size_t count,
                            int64_t otherwise) {
  Sizes values;
  for (const char suffix : suffixes)
    if (const std::string part = name + '_' + suffix; node.hasAttribute(part))
      values.push_back(node.integer(part, 0));
  if (node.hasAttribute(name))
    values.assign(count, node.integer(name, 0));
  if (values.empty())
    values = node.integers(name + 's');
  if (values.empty())
    values.assign(count, otherwise);
  if (values.size() != count)
    return node.decline("its " + name + " has " + Twine(values.size()) + " values, not " +
                        Twine(count));
  if (llvm::any_of(values, [&](int64_t value) { return value < otherwise || value > INT32_MAX; }))
    return node.decline("its " + name + " is out of range");
  return values;
}

struct Window {
  /// The pads are those before each axis, then those after.
  Sizes kernel, strides, dilations, pads;
  int64_t legacy;

  bool dilated() const { return llvm::count(dilations, 1) != std::ssize(dilations); }
};

FailureOr<Window> windowOf(Node &node) {
  if (rankOf(node.in(0)) < 3)
    return node.decline("its input, " + shapeWords(shapeOf(node.in(0))) +
                        ", is not a batch of images");
  const size_t count = rankOf(node.in(0)) - 2;
  const Sizes kernel = TRY(spelledOut(node, "kernel", "hw", count, 0));
  const Sizes strides = TRY(spelledOut(node, "stride", "hw", count, 1));
  const Sizes dilations = TRY(spelledOut(node, "dilation", "hw", count, 1));
  Sizes pads = TRY(spelledOut(node, "pad", "tlbr", 2 * count, 0));
  const int64_t legacy = node.integer("legacy_pad", Explicit);
  if (legacy < Explicit || legacy > CaffePooling)
    return node.decline("its legacy_pad is not one of Caffe2's");
  if (legacy == Valid || legacy == Same)
    pads.assign(2 * count, 0);
  return Window{kernel, strides, dilations, pads, legacy};
}

/// The shape of the result, with the image's channels. Legacy padding becomes explicit.
FailureOr<Sizes> slide(Node &node, Window &window, Value image) {
  Sizes shape(shapeOf(image));
  const size_t count = window.kernel.size();
  if (window.dilated() && window.legacy >= Same)
    return node.decline("Caffe2 does not combine this legacy_pad with dilation");
  for (size_t axis = 0; axis < count; ++axis) {
    const int64_t size = shape[axis + 2], stride = window.strides[axis];
    const int64_t reach = window.dilations[axis] * (window.kernel[axis] - 1) + 1;
    int64_t &before = window.pads[axis], &after = window.pads[count + axis];
    if (window.legacy >= Same) {
      // Caffe rounds up, but starts no window in the padding behind the image.
      int64_t steps = window.legacy == Same
                          ? llvm::divideCeilSigned(size, stride) - 1
                          : llvm::divideCeilSigned(size + 2 * before - reach, stride);
      if (window.legacy == Same)
        before = (steps * stride + reach - size) / 2;
      else if (before > 0 && steps * stride >= size + before)
        --steps;
      after = std::max<int64_t>(0, steps * stride + reach - size - before);
    }
    if (before < 0)
      return node.decline("its legacy padding would crop the image");
    if (size + before + after < reach)
      return node.decline("its kernel, " + shapeWords(window.kernel) +
                          ", is larger than its image, " +
                          shapeWords(shapeOf(image).drop_front(2)));
    shape[axis + 2] = (size + before + after - reach) / stride + 1;
  }
  return shape;
}

/// A convolution's input, filter and bias in ONNX's order. The filter tells the kernel's size.
FailureOr<Values> operandsOf(Node &node, Window &window, int64_t group, bool transposed) {
  Values operands{node.toOnnxOrder(node.in(0)), node.toOnnxOrder(node.in(1))};
  const SizesRef image = shapeOf(operands[0]), filter = shapeOf(operands[1]);
  if (filter.size() != image.size() || countOf(filter) == 0 || group < 1 ||
      filter[0] % group != 0 || image[1] != (transposed ? filter[0] : filter[1] * group))
    return node.misfit("filter", node.in(1), node.in(0));
  const Sizes kernel(llvm::drop_begin(filter, 2));
  if (window.kernel[0] != 0 && window.kernel != kernel)
    return node.decline("its kernel, " + shapeWords(window.kernel) + ", is not its filter's, " +
                        shapeWords(kernel));
  window.kernel = kernel;
  if (node.count() > 2) {
    if (shapeOf(node.in(2)) != SizesRef(transposed ? filter[1] * group : filter[0]))
      return node.decline("its bias does not have one value for each output channel");
    operands.push_back(node.in(2));
  }
  return operands;
}

FailureOr<Values> convolution(Node &node) {
  Window window = TRY(windowOf(node));
  const int64_t group = node.integer("group", 1);
  const Values operands = TRY(operandsOf(node, window, group, false));
  Sizes shape = TRY(slide(node, window, operands[0]));
  shape[1] = shapeOf(operands[1])[0];
  Value result = node.onnx("Conv", operands, shape,
                           {{"kernel_shape", window.kernel},
                            {"strides", window.strides},
                            {"dilations", window.dilations},
                            {"pads", window.pads},
                            {"group", group}});
  const StringRef activation = node.text("activation", "identity");
  node.expect(activation == "identity" || activation == "Relu",
              "its activation " + activation + " is not supported");
  if (activation == "Relu" || node.op->getName().getStringRef().ends_with("Relu"))
    result = node.map("Relu", result);
  return Values{node.toOwnOrder(result)};
}

FailureOr<Values> transposedConvolution(Node &node) {
  Window window = TRY(windowOf(node));
  const size_t count = window.kernel.size();
  const Sizes extra = TRY(spelledOut(node, "adj", "hw", count, 0));
  if (window.dilated() || window.legacy == CaffePooling)
    return node.decline("it has dilation or Caffe's padding");
  const int64_t group = node.integer("group", 1);
  const Values operands = TRY(operandsOf(node, window, group, true));
  Sizes shape(shapeOf(operands[0]));
  shape[1] = shapeOf(operands[1])[1] * group;
  for (size_t axis = 0; axis < count; ++axis) {
    int64_t &size = shape[axis + 2];
    if (!elementCount({size, window.strides[axis]}))
      return node.decline("its stride is out of range");
    size = (size - 1) * window.strides[axis] + window.kernel[axis] + extra[axis] -
           window.pads[axis] - window.pads[count + axis];
    if (size < 1)
      return node.decline("its padding leaves nothing of the image");
  }
  return Values{node.toOwnOrder(node.onnx("ConvTranspose", operands, shape,
                                          {{"kernel_shape", window.kernel},
                                           {"strides", window.strides},
                                           {"pads", window.pads},
                                           {"output_padding", extra},
                                           {"group", group}}))};
}

FailureOr<Values> pool(Node &node, const std::string &type) {
  Window window = TRY(windowOf(node));
  const Value image = node.toOnnxOrder(node.in(0));
  if (node.flag("global_pooling")) {
    Sizes shape(shapeOf(image));
    std::fill(shape.begin() + 2, shape.end(), 1);
    return Values{node.toOwnOrder(node.onnx("Global" + type, image, shape))};
  }
  if (llvm::is_contained(window.kernel, 0) || window.dilated())
    return node.decline("pooling needs a kernel, and takes no dilation");
  Sizes shape = TRY(slide(node, window, image));
  for (auto [axis, kernel] : llvm::enumerate(window.kernel))
    if (window.pads[axis] >= kernel || (shape[axis + 2] - 1) * window.strides[axis] >=
                                           shapeOf(image)[axis + 2] + window.pads[axis])
      return node.decline("one of its windows lies wholly in the padding");
  SmallVector<Setting> settings{
      {"kernel_shape", window.kernel}, {"strides", window.strides}, {"pads", window.pads}};
  if (type == "AveragePool" && node.flag("count_include_pad"))
    settings.push_back({"count_include_pad", 1});
  return Values{node.toOwnOrder(node.onnx(type, image, shape, settings))};
}

FailureOr<Values> padImage(Node &node) {
  Window window = TRY(windowOf(node));
  const StringRef mode = node.text("mode", "constant");
  if (window.legacy != Explicit || !llvm::is_contained({"constant", "reflect", "edge"}, mode))
    return node.decline("its mode or its legacy_pad is not one that PadImage has");
  Sizes shape(shapeOf(node.in(0))), pads(2 * shape.size(), 0);
  const size_t count = window.kernel.size(), first = node.channelsLast() ? 1 : 2;
  for (size_t axis = 0; axis < count; ++axis) {
    const int64_t before = pads[first + axis] = window.pads[axis];
    const int64_t after = pads[shape.size() + first + axis] = window.pads[count + axis];
    shape[first + axis] += before + after;
  }
  return Values{node.onnx("Pad", {node.in(0), node.list(pads), node.scalar(node.real("value", 0))},
                          shape, {{"mode", mode}})};
}

} // namespace

void addWindowRules(Rules &rules) {
  const KnownAttributes window{"kernel",     "kernels",    "kernel_h", "kernel_w",  "stride",
                               "strides",    "stride_h",   "stride_w", "dilation",  "dilations",
                               "dilation_h", "dilation_w", "pad",      "pads",      "pad_t",
                               "pad_l",      "pad_b",      "pad_r",    "legacy_pad"};
  const KnownAttributes filter =
      window + KnownAttributes{"group", "no_bias", atDefault("global_pooling", 0)};
  const Rule convolving{2, 3, convolution, true, filter + KnownAttributes{"activation"}};
  for (const std::string suffix : {"", "1D", "2D", "3D"}) {
    rules["Conv" + suffix] = convolving;
    for (const std::string type : {"MaxPool", "AveragePool"})
      rules[type + suffix] = {
          1, 1, [type](Node &node) { return pool(node, type); }, true,
          window + KnownAttributes{"count_include_pad", "global_pooling", atDefault("group", 1)}};
  }
  rules["ConvRelu"] = convolving;
  rules["ConvTranspose"] = {2, 3, transposedConvolution, true,
                            filter + KnownAttributes{"adj", "adjs", "adj_h", "adj_w"}};
  rules["PadImage"] = {1, 1, padImage, true, window + KnownAttributes{"mode", "value"}};
}

} // namespace stepwell::caffe2
