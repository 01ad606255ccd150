// Caffe2's ops that give a tensor another shape or order.
#include "pipelines/passes/caffe2/Node.h"

#include <algorithm>
#include <cmath>

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

FailureOr<Values> reshape(Node &node) {
  const SizesRef old = shapeOf(node.in(0));
  std::optional<Sizes> given = node.count() > 1 ? node.known(node.in(1)) : node.integers("shape");
  if (!given)
    return node.decline("its new shape is not known before it runs");
  const std::string wrong{"its input, " + shapeWords(old) + ", cannot take the shape " +
                          shapeWords(*given)};
  Sizes &shape = *given;
  for (auto [size, before] : llvm::zip(shape, old))
    size = size == 0 ? before : size;
  if (auto *inferred = llvm::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    *inferred = countOf(old) / std::max<int64_t>(1, elementCount(shape).value_or(1));
  }
  if (elementCount(shape) != countOf(old))
    return node.decline(wrong);
  return Values{node.reshape(node.in(0), shape),
                node.list(old, node.count() > 1 ? elementOf(node.in(1)) : Type())};
}

FailureOr<Values> flatten(Node &node) {
  const SizesRef shape = shapeOf(node.in(0));
  int64_t axis = node.integer("axis", 1);
  if (axis != std::ssize(shape))
    axis = TRY(node.axis(axis, std::ssize(shape)));
  return Values{
      node.reshape(node.in(0), {countOf(shape.take_front(axis)), countOf(shape.drop_front(axis))})};
}

Sizes sortedDims(Node &node) {
  Sizes dims = node.integers("dims");
  llvm::sort(dims);
  dims.erase(llvm::unique(dims), dims.end());
  return dims;
}

FailureOr<Values> squeeze(Node &node) {
  Sizes shape(shapeOf(node.in(0)));
  const Sizes dims = sortedDims(node);
  for (const int64_t axis : llvm::reverse(dims)) {
    if (axis < 0 || axis >= std::ssize(shape) || shape[axis] != 1)
      return node.decline("its input has no axis " + Twine(axis) + " of size 1");
    shape.erase(shape.begin() + axis);
  }
  return Values{node.reshape(node.in(0), shape)};
}

FailureOr<Values> expandDims(Node &node) {
  Sizes shape(shapeOf(node.in(0)));
  for (const int64_t axis : sortedDims(node)) {
    if (axis < 0 || axis > std::ssize(shape))
      return node.decline("its result has no axis " + Twine(axis));
    shape.insert(shape.begin() + axis, 1);
  }
  return Values{node.reshape(node.in(0), shape)};
}

FailureOr<Values> transpose(Node &node) {
  const int64_t rank = rankOf(node.in(0));
  Sizes axes = node.integers("axes");
  if (axes.empty())
    axes = llvm::to_vector(llvm::reverse(llvm::seq(rank)));
  if (!std::ranges::is_permutation(axes, llvm::to_vector(llvm::seq(rank))))
    return node.decline("its axes are not those of its input, each once");
  return Values{node.transpose(node.in(0), axes)};
}

FailureOr<Values> changeOrder(Node &node, bool toChannelsLast) {
  const int64_t rank = rankOf(node.in(0));
  if (rank < 3)
    return node.decline("its input is not a batch of images");
  return Values{node.transpose(node.in(0), toChannelsLast ? channelsLastOrder(rank)
                                                          : channelsFirstOrder(rank))};
}

FailureOr<Values> channelShuffle(Node &node) {
  const SizesRef shape = shapeOf(node.in(0));
  const int64_t group = node.integer("group", 1);
  const size_t axis = node.channelsLast() ? shape.size() - 1 : 1;
  if (shape.size() < 2 || group < 1 || shape[axis] % group != 0)
    return node.decline("its group does not divide its input's channels");
  const Value grouped =
      node.reshape(node.in(0), {countOf(shape.take_front(axis)), group, shape[axis] / group,
                                countOf(shape.drop_front(axis + 1))});
  return Values{node.reshape(node.transpose(grouped, {0, 2, 1, 3}), shape)};
}

/// Repeats each element along an axis, or with `whole`, the axis as a whole.
FailureOr<Value> repeat(Node &node, Value value, size_t axis, int64_t times, bool whole) {
  Sizes shape(shapeOf(value));
  const size_t split = whole ? axis : axis + 1;
  Sizes parts{countOf(shapeOf(value).take_front(split)), 1,
              countOf(shapeOf(value).drop_front(split))};
  const Value once = node.reshape(value, parts);
  parts[1] = times;
  if (!elementCount(parts))
    return node.decline("its number of repeats is out of range");
  shape[axis] *= times;
  return node.reshape(node.onnx("Expand", {once, node.list(parts)}, parts), shape);
}

FailureOr<Values> tile(Node &node) {
  const int64_t axis = TRY(node.axis(node.integer("axis", 0), rankOf(node.in(0))));
  return Values{TRY(repeat(node, node.in(0), axis, node.integer("tiles", 1), true))};
}

FailureOr<Values> resizeNearest(Node &node) {
  Value image = node.in(0);
  size_t axis = node.channelsLast() ? 1 : 2;
  for (const char *name : {"height_scale", "width_scale"}) {
    const float scale = node.real(name, 1);
    if (rankOf(image) != 4 || !(scale >= 1 && scale < 1e6F) || scale != std::floor(scale))
      return node.decline("only whole scales of an input of rank 4 are supported");
    image = TRY(repeat(node, image, axis++, static_cast<int64_t>(scale), false));
  }
  return Values{image};
}

FailureOr<Values> shape(Node &node) {
  const SizesRef all = shapeOf(node.in(0));
  Sizes sizes;
  for (const int64_t given : node.integers("axes"))
    sizes.push_back(all[TRY(node.axis(given, std::ssize(all)))]);
  return Values{node.list(sizes.empty() ? all : SizesRef(sizes))};
}

} // namespace

void addShapeRules(Rules &rules) {
  rules["Reshape"] = {1, 2, reshape, false, {"shape"}};
  rules["Flatten"] = {1, 1, flatten, false, {"axis"}};
  rules["FlattenToVec"] = {
      1, 1,
      [](Node &node) { return Values{node.reshape(node.in(0), {countOf(shapeOf(node.in(0)))})}; }};
  rules["Squeeze"] = {1, 1, squeeze, false, {"dims"}};
  rules["ExpandDims"] = {1, 1, expandDims, false, {"dims"}};
  rules["Transpose"] = {1, 1, transpose, false, {"axes"}};
  rules["NCHW2NHWC"] = {1, 1, [](Node &node) { return changeOrder(node, true); }};
  rules["NHWC2NCHW"] = {1, 1, [](Node &node) { return changeOrder(node, false); }};
  // An earlier ChannelShuffle derived from the convolutions, and so needed a kernel.
  rules["ChannelShuffle"] = {1, 1, channelShuffle, false, {"group", "kernel"}};
  rules["Tile"] = {1, 1, tile, false, {"axis", "tiles"}};
  rules["ResizeNearest"] = {1, 1, resizeNearest, false, {"height_scale", "width_scale"}};
  rules["Shape"] = {1, 1, shape, false, {"axes"}};
  for (const StringRef type :
       {"Copy", "Alias", "StopGradient", "EnsureCPUOutput", "CopyCPUToGPU", "CopyGPUToCPU"})
    rules[type] = {1, 1, [](Node &node) { return Values{node.in(0)}; }};
}

} // namespace stepwell::caffe2
