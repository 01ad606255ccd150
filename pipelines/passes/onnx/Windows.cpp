// What ONNX's convolutions and poolings share.
#include "pipelines/passes/onnx/Windows.h"

using namespace mlir;

namespace stepwell::onnx {

FailureOr<Sizes> spatialAttribute(const Node &node, StringRef name, int64_t usual, int64_t least,
                                  size_t each) {
  TRY(node.require(node.rank(0) > 2, "its input has no spatial axis"));
  const size_t count = each * (node.rank(0) - 2);
  Sizes values = node.integers(name, {});
  if (values.empty())
    values.assign(count, usual);
  TRY(node.require(values.size() == count,
                   "its " + name + " must be " + Twine(count) + " numbers"));
  for (int64_t value : values)
    TRY(node.require(value >= least && value <= INT32_MAX,
                     "its " + name + " cannot hold " + Twine(value)));
  return values;
}

KnownAttributes windowAttributes() {
  return {"auto_pad", "dilations", "kernel_shape", "pads", "strides"};
}

FailureOr<SmallVector<Slide>> slidesOf(const Node &node, SizesRef window) {
  const Sizes strides = TRY(spatialAttribute(node, "strides", 1, 1)),
              dilations = TRY(spatialAttribute(node, "dilations", 1, 1)),
              pads = TRY(spatialAttribute(node, "pads", 0, 0, 2));
  const StringRef padding =
      node.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
  SmallVector<Slide> slides;
  for (auto [axis, size] : llvm::enumerate(window)) {
    TRY(node.require(size > 0, "its window is empty"));
    Slide slide{.size = size, .stride = strides[axis], .dilation = dilations[axis]};
    if (padding == "NOTSET")
      std::tie(slide.before, slide.after) = std::pair(pads[axis], pads[axis + window.size()]);
    else if (padding != "VALID")
      slide.padSame(node.shape(0)[axis + 2]);
    if (padding == "SAME_LOWER")
      std::swap(slide.before, slide.after);
    slides.push_back(slide);
  }
  return slides;
}

Value channelsLast(Arrays &arrays, Value tensor) {
  return arrays.transpose(tensor, channelsLastOrder(rankOf(tensor)));
}

Value channelsFirst(Arrays &arrays, Value tensor) {
  return arrays.transpose(tensor, channelsFirstOrder(rankOf(tensor)));
}

Value padOrCrop(Node &node, Value input, SizesRef before, SizesRef after, Scalar value,
                SizesRef gaps) {
  auto added = [](int64_t margin) { return std::max<int64_t>(margin, 0); };
  input = node.arrays.pad(input, llvm::map_to_vector(before, added),
                          llvm::map_to_vector(after, added), value, gaps);
  Sizes starts, sizes;
  for (auto [size, first, last] : llvm::zip(shapeOf(input), before, after)) {
    starts.push_back(added(-first));
    sizes.push_back(size - added(-first) - added(-last));
  }
  return node.arrays.slice(input, starts, sizes, Sizes(sizes.size(), 1));
}

} // namespace stepwell::onnx
