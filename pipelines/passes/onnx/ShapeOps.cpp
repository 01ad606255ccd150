// ONNX's operators that rearrange, repeat and join whole tensors.
#include "pipelines/passes/onnx/LateShapes.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

FailureOr<Values> lateReshape(Node &node) {
  const Sizes shape = TRY(declaredShape(node, 1, [&](SizesRef declared) -> FailureOr<Scalar> {
    Indices sizes = TRY(entriesOf(node, 1));
    Scalar inferred = node.arrays.index(0);
    for (auto [size, own] : llvm::zip(sizes, node.shape(0)))
      size = node.flag("allowzero") ? size : select(equal(size, 0), size.like(own), size);
    // The number of elements is right, so one inferred size is too if the others are.
    for (auto [size, wanted] : llvm::zip(sizes, declared)) {
      inferred = inferred + equal(size, -1).toIndex();
      size = select(equal(size, -1), size.like(wanted), size);
    }
    return areEqual(node, sizes, declared) & (inferred <= 1);
  }));
  return Values{node.reshape(node.stored(0), shape)};
}

FailureOr<Values> lateAxesOfOne(Node &node, bool adds) {
  const Sizes shape = TRY(declaredShape(node, 1, [&](SizesRef declared) -> FailureOr<Scalar> {
    const SizesRef longer = adds ? declared : node.shape(0);
    const NamedAxes axes = TRY(namedAxes(node, 1, std::ssize(longer)));
    Scalar agrees = axes.leave(longer, adds ? node.shape(0) : declared);
    for (auto [named, size] : llvm::zip(axes.named, longer))
      agrees = size == 1 ? agrees : agrees & !named;
    return agrees;
  }));
  return Values{node.reshape(node.stored(0), shape)};
}

FailureOr<Values> reshape(Node &node) {
  if (firstLate(node, 1))
    return lateReshape(node);
  Sizes shape = node.hasAttribute("shape") ? node.integers("shape", {}) : TRY(node.integers(1));
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size == 0 && !node.flag("allowzero"))
      size = node.shape(0)[TRY(node.axis(static_cast<int64_t>(axis), node.rank(0)))];
  if (auto *inferred = llvm::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    *inferred =
        countOf(node.shape(0)) / std::max<int64_t>(countOf(node.arrays.checkedShape(shape)), 1);
  }
  return Values{node.reshape(node.stored(0), shape)};
}

FailureOr<Values> squeeze(Node &node) {
  if (firstLate(node, 1))
    return lateAxesOfOne(node, false);
  const Sizes axes = TRY(node.axes(TRY(node.list("axes", 1)), node.rank(0)));
  Sizes shape;
  for (auto [axis, size] : llvm::enumerate(node.shape(0)))
    if (axes.empty() ? size != 1 : !llvm::is_contained(axes, static_cast<int64_t>(axis)))
      shape.push_back(size);
  return Values{node.reshape(node.stored(0), shape)};
}

FailureOr<Values> unsqueeze(Node &node) {
  if (firstLate(node, 1))
    return lateAxesOfOne(node, true);
  Sizes axes = TRY(node.list("axes", 1)), shape(node.shape(0));
  axes = TRY(node.axes(axes, node.rank(0) + std::ssize(axes)));
  llvm::sort(axes);
  for (int64_t axis : axes)
    shape.insert(shape.begin() + axis, 1);
  return Values{node.reshape(node.stored(0), shape)};
}

FailureOr<Values> flatten(Node &node) {
  const int64_t given = node.integer("axis", 1);
  const int64_t axis = given == node.rank(0) ? given : TRY(node.axis(given, node.rank(0)));
  return Values{node.reshape(node.stored(0), {countOf(node.shape(0).take_front(axis)),
                                              countOf(node.shape(0).drop_front(axis))})};
}

FailureOr<Values> transpose(Node &node) {
  const Sizes order =
      TRY(node.axes(node.integers("perm", llvm::to_vector(llvm::reverse(llvm::seq(node.rank(0))))),
                    node.rank(0)));
  TRY(node.require(std::ssize(order) == node.rank(0), "its perm must name every axis"));
  return Values{llvm::is_sorted(order) ? node.stored(0)
                                       : node.arrays.transpose(node.stored(0), order)};
}

FailureOr<Values> expand(Node &node) {
  auto agrees = [&](SizesRef declared) -> FailureOr<Scalar> {
    Indices sizes = TRY(entriesOf(node, 1));
    sizes.insert(sizes.begin(), std::max<int64_t>(node.rank(0) - std::ssize(sizes), 0),
                 node.arrays.index(1));
    for (auto [size, own] : llvm::zip(llvm::reverse(sizes), llvm::reverse(node.shape(0))))
      size = select(equal(size, 1), size.like(own), size);
    return areEqual(node, sizes, declared);
  };
  const Sizes shape = firstLate(node, 1)
                          ? TRY(declaredShape(node, 1, agrees))
                          : node.arrays.commonShape({node.shape(0), TRY(node.integers(1))});
  return Values{node.arrays.broadcast(node.stored(0), shape)};
}

FailureOr<Values> tile(Node &node) {
  TRY(node.requireShape(1, node.rank(0)));
  auto agrees = [&](SizesRef declared) -> FailureOr<Scalar> {
    Indices sizes = TRY(entriesOf(node, 1));
    for (auto [times, own] : llvm::zip(sizes, node.shape(0)))
      times = clamp(times, -1, INT32_MAX) * own;
    return areEqual(node, sizes, declared);
  };
  const bool late = firstLate(node, 1).has_value();
  Sizes repeats =
      late ? TRY(declaredShape(node, 1, agrees)) : node.arrays.checkedShape(TRY(node.integers(1)));
  Sizes single, repeated, shape;
  for (auto [times, size] : llvm::zip(repeats, node.shape(0))) {
    times /= late && size > 0 ? size : 1;
    single.append({1, size});
    repeated.append({times, size});
    shape.push_back(times * size);
  }
  return Values{
      node.reshape(node.arrays.broadcast(node.reshape(node.stored(0), single), repeated), shape)};
}

FailureOr<Values> concat(Node &node) {
  const int64_t axis = TRY(node.axis(node.integer("axis", 1), node.rank(0)));
  SmallVector<Value> parts;
  for (unsigned operand = 0; operand < node.count(); ++operand) {
    TRY(node.requireAlike({0, operand}));
    parts.push_back(node.stored(operand));
  }
  return Values{parts.size() == 1 ? parts[0] : node.arrays.concatenate(parts, axis)};
}

FailureOr<Values> moveBlocks(Node &node, bool toSpace) {
  const int64_t block = node.integer("blocksize");
  TRY(node.require(node.rank(0) == 4 && block > 0 && block <= INT16_MAX,
                   "it needs four axes and a positive blocksize"));
  const auto [n, c, h, w] =
      std::tuple(node.shape(0)[0], node.shape(0)[1], node.shape(0)[2], node.shape(0)[3]);
  auto move = [&](SizesRef split, SizesRef order, SizesRef shape) -> FailureOr<Values> {
    return Values{
        node.reshape(node.arrays.transpose(node.reshape(node.stored(0), split), order), shape)};
  };
  if (!toSpace)
    return move({n, c, h / block, block, w / block, block}, {0, 3, 5, 1, 2, 4},
                {n, c * block * block, h / block, w / block});
  const int64_t depth = c / (block * block);
  const Sizes shape{n, depth, h * block, w * block};
  return node.choice("mode", {"DCR", "CRD"}) == "DCR"
             ? move({n, block, block, depth, h, w}, {0, 3, 4, 1, 5, 2}, shape)
             : move({n, depth, block, block, h, w}, {0, 1, 4, 2, 5, 3}, shape);
}

} // namespace

void addShapeOps(Lowerings &table) {
  table["Identity"] = [](Node &node) { return Values{node.stored(0)}; };
  table["Reshape"] = {reshape, {"allowzero", "shape"}};
  table["Squeeze"] = {squeeze, {"axes"}};
  table["Unsqueeze"] = {unsqueeze, {"axes"}};
  table["Flatten"] = {flatten, {"axis"}};
  table["Transpose"] = {transpose, {"perm"}};
  table["Expand"] = expand;
  table["Tile"] = tile;
  table["Concat"] = {concat, {"axis"}};
  table["DepthToSpace"] = {[](Node &node) { return moveBlocks(node, true); },
                           {"blocksize", "mode"}};
  table["SpaceToDepth"] = {[](Node &node) { return moveBlocks(node, false); }, {"blocksize"}};
}

} // namespace stepwell::onnx
