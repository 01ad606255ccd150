// TFLite's operators that reshape, join, split, pad or make tensors.
#include "pipelines/passes/tfl/Operator.h"

#include <numeric>

using namespace mlir;

namespace stepwell::tfl {
namespace {

FailureOr<Values> sizesAsTensor(Operator &op, SizesRef sizes, SizesRef shape) {
  const Type type = op.output().storage;
  const auto elements = llvm::map_to_vector(
      sizes, [&](int64_t size) -> Attribute { return op.arrays.getIntegerAttr(type, size); });
  return Values{
      op.arrays.constant(DenseElementsAttr::get(RankedTensorType::get(shape, type), elements))};
}

FailureOr<Values> reshape(Operator &op) {
  Sizes shape = TRY(op.integers(1));
  const int64_t count = countOf(op.shape(0));
  if (auto *inferred = llvm::find(shape, -1); inferred != shape.end()) {
    *inferred = 1;
    *inferred = count / std::max<int64_t>(countOf(shape), 1);
  }
  return Values{op.arrays.reshape(op.stored(0), shape)};
}

FailureOr<Values> squeeze(Operator &op) {
  Sizes axes, shape;
  if (auto listed = op.op->getAttrOfType<ArrayAttr>("squeeze_dims"))
    for (auto axis : listed.getAsRange<IntegerAttr>())
      axes.push_back(TRY(op.axis(axis.getInt(), op.rank(0))));
  for (int64_t axis = 0; axis < op.rank(0); ++axis)
    if (axes.empty() ? op.shape(0)[axis] != 1 : !llvm::is_contained(axes, axis))
      shape.push_back(op.shape(0)[axis]);
  return Values{op.arrays.reshape(op.stored(0), shape)};
}

FailureOr<Value> withNewAxis(Operator &op, Value input, int64_t axis) {
  Sizes shape(shapeOf(input));
  shape.insert(shape.begin() + TRY(op.axis(axis, rankOf(input) + 1)), 1);
  return op.arrays.reshape(input, shape);
}

FailureOr<Values> join(Operator &op, bool newAxis) {
  const int64_t axis = TRY(op.axis(op.integer("axis"), op.rank(0) + (newAxis ? 1 : 0)));
  SmallVector<Value> parts;
  for (unsigned operand = 0; operand < op.count(); ++operand) {
    const Value part =
        op.encoding(operand) == op.output() ? op.stored(operand) : op.encoded(op.real(operand));
    parts.push_back(newAxis ? TRY(withNewAxis(op, part, axis)) : part);
  }
  return Values{op.arrays.concatenate(parts, axis)};
}

FailureOr<Values> split(Operator &op, unsigned operand, int64_t axis, Sizes sizes) {
  axis = TRY(op.axis(axis, op.rank(operand)));
  const int64_t length = op.shape(operand)[axis], count = op.op->getNumResults();
  if (sizes.empty())
    sizes.assign(count, length / count);
  if (auto *inferred = llvm::find(sizes, -1); inferred != sizes.end())
    *inferred = length - 1 - std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  if (std::accumulate(sizes.begin(), sizes.end(), int64_t{0}) != length)
    return op.decline("its parts do not add up to its input");
  Values parts;
  const Value input = op.stored(operand);
  for (int64_t start = 0; int64_t size : sizes)
    parts.push_back(op.arrays.sliceAxis(input, axis, std::exchange(start, start + size), size));
  return parts;
}

FailureOr<Values> unpack(Operator &op) {
  Sizes shape(op.shape(0));
  shape.erase(shape.begin() + TRY(op.axis(op.integer("axis"), op.rank(0))));
  Values parts = TRY(split(op, 0, op.integer("axis"), {}));
  for (Value &part : parts)
    part = op.arrays.reshape(part, shape);
  return parts;
}

FailureOr<Value> padded(Operator &op, SizesRef pairs, int64_t firstAxis, bool takesValue) {
  Arrays &arrays = op.arrays;
  TRY(op.require(firstAxis + std::ssize(pairs) / 2 <= op.rank(0),
                 "it pads more axes than its input has"));
  Sizes before(op.rank(0), 0), after = before;
  for (size_t pair = 0; pair < pairs.size() / 2; ++pair) {
    before[firstAxis + pair] = pairs[2 * pair];
    after[firstAxis + pair] = pairs[2 * pair + 1];
  }
  const Scalar value =
      takesValue ? arrays.only(op.stored(2))
                 : arrays.number(arrays.getI32Type(), static_cast<double>(op.output().zeroPoint()))
                       .to(op.output().storage);
  return arrays.pad(op.stored(0), before, after, value);
}

FailureOr<Values> depthAndSpace(Operator &op, bool toDepth) {
  Arrays &arrays = op.arrays;
  const int64_t block = op.integer("block_size"), area = block * block;
  TRY(op.require(op.rank(0) == 4 && block > 0, "it needs four axes and a positive block_size"));
  const SizesRef in = op.shape(0);
  const Sizes apart = toDepth ? Sizes{in[0], in[1] / block, block, in[2] / block, block, in[3]}
                              : Sizes{in[0], in[1], in[2], block, block, in[3] / area};
  const Sizes out = toDepth ? Sizes{in[0], in[1] / block, in[2] / block, in[3] * area}
                            : Sizes{in[0], in[1] * block, in[2] * block, in[3] / area};
  return Values{arrays.reshape(
      arrays.transpose(arrays.reshape(op.stored(0), apart), {0, 1, 3, 2, 4, 5}), out)};
}

/// A tensor of rank 3 is one of rank 4 whose second spatial axis has size 1.
FailureOr<Values> batchAndSpace(Operator &op, bool toBatch) {
  Arrays &arrays = op.arrays;
  Sizes block = TRY(op.integers(1));
  const Sizes margins = TRY(op.integers(2));
  if (op.rank(0) != static_cast<int64_t>(block.size()) + 2 || block.size() > 2)
    return op.decline("its block does not cover one or two spatial axes");
  TRY(op.require(margins.size() == 2 * block.size() &&
                     llvm::all_of(block, [](int64_t size) { return size > 0; }),
                 "it needs a positive size and two margins for each axis of its block"));
  const bool flat = block.size() == 1;
  block.resize(2, 1);
  Value value = toBatch ? TRY(padded(op, margins, 1, false)) : op.stored(0);
  const SizesRef in = shapeOf(flat ? TRY(withNewAxis(op, value, 2)) : value);
  Sizes out;
  if (toBatch) {
    value = arrays.reshape(value,
                           {in[0], in[1] / block[0], block[0], in[2] / block[1], block[1], in[3]});
    value = arrays.transpose(value, {2, 4, 0, 1, 3, 5});
    out = {in[0] * countOf(block), in[1] / block[0], in[2] / block[1], in[3]};
  } else {
    value =
        arrays.reshape(value, {block[0], block[1], in[0] / countOf(block), in[1], in[2], in[3]});
    value = arrays.transpose(value, {2, 3, 0, 4, 1, 5});
    out = {in[0] / countOf(block), in[1] * block[0], in[2] * block[1], in[3]};
  }
  if (flat)
    out.erase(out.begin() + 2);
  value = arrays.reshape(value, out);
  for (size_t axis = 1; !toBatch && axis <= margins.size() / 2; ++axis)
    value = arrays.sliceAxis(value, static_cast<int64_t>(axis), margins[2 * axis - 2],
                             out[axis] - margins[2 * axis - 2] - margins[2 * axis - 1]);
  return Values{value};
}

FailureOr<Values> transpose(Operator &op) {
  const Sizes permutation = TRY(op.axes(TRY(op.integers(1)), op.rank(0)));
  TRY(op.require(std::ssize(permutation) == op.rank(0), "its permutation must name every axis"));
  return Values{op.arrays.transpose(op.stored(0), permutation)};
}

FailureOr<Values> broadcast(Operator &op, unsigned operand, SizesRef shape) {
  return Values{op.arrays.broadcast(op.stored(operand), shape)};
}

FailureOr<Values> dilate(Operator &op) {
  TRY(op.requireShape(1, op.rank(0)));
  Sizes gaps = TRY(op.integers(1));
  for (int64_t &gap : gaps)
    TRY(op.require(--gap >= 0 && countOf(op.shape(0)) > 0,
                   "its dilations must be positive, and its input not empty"));
  const Sizes none(gaps.size(), 0);
  return Values{op.arrays.pad(op.stored(0), none, none, op.arrays.only(op.stored(2)), gaps)};
}

FailureOr<Values> range(Operator &op) {
  auto number = [&](unsigned operand) -> FailureOr<double> {
    TRY(op.require(countOf(op.shape(operand)) == 1,
                   "operand " + Twine(operand) + " must be one number"));
    return TRY(op.floats(operand))[0];
  };
  const double start = TRY(number(0)), limit = TRY(number(1)), step = TRY(number(2));
  // The kernel counts in f32, whose rounding decides whether the limit itself is an element.
  const double steps = op.element(0).isF32()
                           ? static_cast<float>(limit - start) / static_cast<float>(step)
                           : (limit - start) / step;
  TRY(op.require(steps >= 0 && steps < 1e15, "its step does not lead to its limit"));
  const auto count = static_cast<int64_t>(std::ceil(steps));
  return Values{op.arrays.generate(
      count, [&](Scalars i) { return i[0].to(op.output().storage) * step + start; })};
}

} // namespace

void addShapeOps(Lowerings &table) {
  table["reshape"] = reshape;
  table["squeeze"] = {squeeze, {"squeeze_dims"}};
  table["expand_dims"] = [](Operator &op) -> FailureOr<Values> {
    return Values{TRY(withNewAxis(op, op.stored(0), TRY(op.single(1))))};
  };
  table["transpose"] = transpose;
  table["concatenation"] = {[](Operator &op) { return join(op, false); },
                            {"axis", atDefault("fused_activation_function", "NONE")}};
  // The counts repeat the number of operands or results.
  table["pack"] = {[](Operator &op) { return join(op, true); }, {"axis", "values_count"}};
  table["split"] = {
      [](Operator &op) -> FailureOr<Values> { return split(op, 1, TRY(op.single(0)), {}); },
      {"num_splits"}};
  table["split_v"] = {[](Operator &op) -> FailureOr<Values> {
                        return split(op, 0, TRY(op.single(2)), TRY(op.integers(1)));
                      },
                      {"num_splits"}};
  table["unpack"] = {unpack, {"axis", "num"}};
  table["pad"] = table["padv2"] = [](Operator &op) -> FailureOr<Values> {
    return Values{TRY(padded(op, TRY(op.integers(1)), 0, op.has(2)))};
  };
  table["space_to_depth"] = {[](Operator &op) { return depthAndSpace(op, true); }, {"block_size"}};
  table["depth_to_space"] = {[](Operator &op) { return depthAndSpace(op, false); }, {"block_size"}};
  table["space_to_batch_nd"] = [](Operator &op) { return batchAndSpace(op, true); };
  table["batch_to_space_nd"] = [](Operator &op) { return batchAndSpace(op, false); };
  table["broadcast_to"] = [](Operator &op) -> FailureOr<Values> {
    return broadcast(op, 0, TRY(op.integers(1)));
  };
  table["fill"] = [](Operator &op) -> FailureOr<Values> {
    return broadcast(op, 1, TRY(op.integers(0)));
  };
  table["range"] = range;
  table["dilate"] = dilate;
  table["shape"] = [](Operator &op) { return sizesAsTensor(op, op.shape(0), op.rank(0)); };
  table["rank"] = [](Operator &op) { return sizesAsTensor(op, op.rank(0), {}); };
  table["broadcast_args"] = [](Operator &op) -> FailureOr<Values> {
    const Sizes shape = op.arrays.commonShape({TRY(op.integers(0)), TRY(op.integers(1))});
    return sizesAsTensor(op, shape, std::ssize(shape));
  };
}

} // namespace stepwell::tfl
