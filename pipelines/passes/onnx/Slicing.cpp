// ONNX's operators that cut and pad. Where their bounds only come at run time, the shape is the
// one that the model declares, and each element is looked up.
#include "pipelines/passes/onnx/Windows.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

using Index = SmallVector<Scalar, 6>;

/// The first of these operands that is there and not a constant.
std::optional<unsigned> firstLate(const Node &node, ArrayRef<unsigned> operands) {
  for (unsigned operand : operands)
    if (node.has(operand) && !node.isConstant(operand))
      return operand;
  return std::nullopt;
}

Scalar entryOf(Node &node, unsigned operand, int64_t entry) {
  node.require(node.rank(operand) == 1 && entry < node.shape(operand)[0] &&
                   node.element(operand).isInteger(),
               "operand " + Twine(operand) + " must be a vector with an integer for each axis");
  Arrays &arrays = node.arrays;
  return arrays
      .at(node.stored(operand), arrays.number(arrays.getIndexType(), static_cast<double>(entry)))
      .toIndex();
}

/// For each axis of the input, the entry of `operand` that the operand `axes` gives to it.
Index byAxis(Node &node, unsigned operand, unsigned axes, int64_t entries, double usual) {
  Index values(node.rank(0), node.arrays.number(node.arrays.getIndexType(), usual));
  for (int64_t entry = 0; node.has(operand) && entry < entries; ++entry) {
    const Scalar value = entryOf(node, operand, entry);
    const Scalar named =
        node.has(axes) ? entryOf(node, axes, entry) : value.like(static_cast<double>(entry));
    for (int64_t axis = 0; axis < node.rank(0); ++axis)
      values[axis] =
          select(equal(named, axis) | equal(named, axis - node.rank(0)), value, values[axis]);
  }
  return values;
}

Sizes declaredLike(Node &node, unsigned late) {
  const Sizes shape = node.declaredShape(late);
  node.require(std::ssize(shape) == node.rank(0) &&
                   (countOf(node.shape(0)) > 0 || countOf(shape) == 0),
               "the shape that the model declares does not fit its input");
  return shape;
}

Results lateSlice(Node &node, unsigned late) {
  const Sizes shape = declaredLike(node, late);
  const int64_t entries = countOf(node.shape(1));
  const Index starts = byAxis(node, 1, 3, entries, 0), steps = byAxis(node, 4, 3, entries, 1);
  const Value input = node.stored(0);
  return {node.arrays.generate(shape, [&](Scalars index) {
    Index from;
    for (auto [position, start, step, size] : llvm::zip(index, starts, steps, node.shape(0))) {
      const Scalar first = clamp(select(start < 0, start + size, start), 0, size - 1);
      from.push_back(clamp(first + position * step, 0, size - 1));
    }
    return node.arrays.at(input, from);
  })};
}

Results slice(Node &node) {
  if (const std::optional<unsigned> late = firstLate(node, {1, 2, 3, 4}))
    return lateSlice(node, *late);
  const Sizes begins = node.list("starts", 1).value_or(Sizes()),
              ends = node.list("ends", 2).value_or(Sizes());
  const Sizes axes = node.axes(
      node.list("axes", 3).value_or(llvm::to_vector<6>(llvm::seq<int64_t>(std::ssize(begins)))),
      node.rank(0));
  const Sizes steps = node.list("steps", 4).value_or(Sizes(begins.size(), 1));
  node.require(llvm::all_equal({begins.size(), ends.size(), axes.size(), steps.size()}),
               "its starts, ends, axes and steps differ in length");
  Sizes starts(node.rank(0), 0), sizes(node.shape(0)), strides(node.rank(0), 1);
  for (auto [axis, begin, end, given] : llvm::zip(axes, begins, ends, steps)) {
    node.require(given != 0, "it has a step of 0");
    const int64_t length = sizes[axis], step = std::clamp(given, -length - 1, length + 1);
    auto bound = [&](int64_t position, int64_t least) {
      return std::min(std::max(position < 0 ? position + length : position, least),
                      step > 0 ? length : length - 1);
    };
    starts[axis] = bound(begin, 0);
    sizes[axis] = std::max<int64_t>(
        llvm::divideCeilSigned(bound(end, step > 0 ? 0 : -1) - starts[axis], step), 0);
    strides[axis] = sizes[axis] > 1 ? step : 1;
  }
  return {node.arrays.slice(node.stored(0), starts, sizes, strides)};
}

Results split(Node &node) {
  const int64_t axis = node.axis(node.integer("axis"), node.rank(0));
  const int64_t length = node.shape(0)[axis], parts = node.op->getNumResults();
  const bool late = firstLate(node, 1).has_value();
  Sizes sizes = late ? Sizes() : node.list("split", 1).value_or(Sizes());
  if (sizes.empty())
    for (int64_t part = 0, usual = llvm::divideCeilSigned(length, std::max<int64_t>(parts, 1));
         part < parts; ++part) {
      const Sizes declared = late ? node.declaredShape(1, part) : Sizes();
      sizes.push_back(late ? declared[node.axis(axis, std::ssize(declared))]
                           : std::clamp<int64_t>(length - part * usual, 0, usual));
    }
  Results results;
  int64_t start = 0;
  for (int64_t size : sizes) {
    node.require(size >= 0 && size <= length - start, "its parts reach beyond its input");
    results.push_back(node.arrays.sliceAxis(node.stored(0), axis, start, size));
    start += size;
  }
  node.require(start == length && std::ssize(sizes) == parts, "its parts do not make up its input");
  return results;
}

/// Where along an axis a padded tensor finds the element that would lie at `at`.
Scalar paddedSource(StringRef mode, Scalar at, int64_t size) {
  if (mode == "wrap")
    return (at % size + size) % size;
  if (mode != "reflect" || size == 1)
    return clamp(at, 0, size - 1);
  const Scalar phase = abs(at) % (2 * size - 2);
  return min(phase, -phase + (2 * size - 2));
}

Results pad(Node &node) {
  Arrays &arrays = node.arrays;
  const StringRef mode = node.choice("mode", {"constant", "edge", "reflect", "wrap"});
  node.requireAlike({0, 2});
  const Value input = node.stored(0);
  const Scalar value = node.has(2) && countOf(node.shape(2)) > 0
                           ? node.single(2)
                           : arrays.number(elementOf(input), node.number("value"));
  Sizes shape(node.shape(0));
  Index offsets;
  if (const std::optional<unsigned> late = firstLate(node, {1, 3})) {
    shape = declaredLike(node, *late);
    offsets = byAxis(node, 1, 3, countOf(node.shape(1)) / 2, 0);
  } else {
    const Sizes margins = node.list("pads", 1).value_or(Sizes());
    const Sizes axes = node.axes(
        node.list("axes", 3).value_or(llvm::to_vector<6>(llvm::seq(node.rank(0)))), node.rank(0));
    node.require(margins.size() == 2 * axes.size(), "it needs two pads for each axis");
    node.require(llvm::all_of(margins, llvm::isInt<32>), "its pads are out of all measure");
    Sizes before(shape.size(), 0), after = before;
    for (auto [entry, axis] : llvm::enumerate(axes)) {
      before[axis] = margins[entry];
      after[axis] = margins[entry + axes.size()];
      shape[axis] += before[axis] + after[axis];
    }
    node.checked(shape);
    if (mode == "constant")
      return {padOrCrop(node, input, before, after, value)};
    node.require(countOf(node.shape(0)) > 0, "its input is empty");
    node.require(mode == "edge" || llvm::all_of(margins, llvm::isUInt<32>),
                 "it has negative pads in the mode " + mode);
    for (int64_t margin : before)
      offsets.push_back(arrays.number(arrays.getIndexType(), static_cast<double>(margin)));
  }
  return {arrays.generate(shape, [&](Scalars index) {
    Scalar inside = arrays.number(arrays.getI1Type(), 1);
    Index from;
    for (auto [position, offset, size] : llvm::zip(index, offsets, node.shape(0))) {
      from.push_back(paddedSource(mode, position - offset, size));
      inside = inside & equal(from.back(), position - offset);
    }
    const Scalar element = arrays.at(input, from);
    return mode == "constant" ? select(inside, element, value) : element;
  })};
}

Results triangle(Node &node) {
  Arrays &arrays = node.arrays;
  node.require(node.rank(0) >= 2, "its input must have two axes or more");
  const Scalar k = node.has(1) ? node.single(1).toIndex() : arrays.number(arrays.getIndexType(), 0);
  const Value kept = arrays.generate(node.shape(0).take_back(2), [&](Scalars i) {
    return node.integer("upper", 1) != 0 ? i[1] - i[0] >= k : i[1] - i[0] <= k;
  });
  return {node.map({kept, node.stored(0)}, [](Scalars x) { return select(x[0], x[1], 0); })};
}

} // namespace

void addSlicing(Lowerings &table) {
  table["Slice"] = slice;
  table["Split"] = split;
  table["Pad"] = pad;
  table["Trilu"] = triangle;
}

} // namespace stepwell::onnx
