// ONNX's operators that cut and pad. Where their bounds only come at run time, each element is
// looked up.
#include "pipelines/passes/onnx/LateShapes.h"
#include "pipelines/passes/onnx/Windows.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

/// For each axis of the input, the entry that operand 3, or else their order, gives to it.
FailureOr<Indices> byAxis(Node &node, Scalars entries, int64_t usual) {
  const Indices axes = node.has(3) ? TRY(entriesOf(node, 3)) : Indices();
  TRY(node.require(node.has(3) ? axes.size() == entries.size()
                               : std::ssize(entries) <= node.rank(0),
                   "its bounds and its axes differ in length"));
  Indices values(node.rank(0), node.arrays.index(usual));
  for (auto [entry, value] : llvm::enumerate(entries)) {
    const Scalar named = node.has(3) ? axes[entry] : node.arrays.index(entry);
    for (int64_t axis = 0; axis < node.rank(0); ++axis)
      values[axis] =
          select(equal(named, axis) | equal(named, axis - node.rank(0)), value, values[axis]);
  }
  return values;
}

/// The declared shape, for a result that has these sizes at run time if the bounds are `valid`.
FailureOr<Sizes> declaredLike(Node &node, unsigned late, Scalars sizes, Scalar valid) {
  return declaredShape(node, late, [&](SizesRef declared) -> FailureOr<Scalar> {
    TRY(node.require(countOf(node.shape(0)) > 0 || countOf(declared) == 0, "its input is empty"));
    return areEqual(node, sizes, declared) & valid &
           (node.has(3) ? TRY(namedAxes(node, 3, node.rank(0))).valid : valid);
  });
}

FailureOr<Values> lateSlice(Node &node, unsigned late) {
  Indices starts = TRY(byAxis(node, TRY(entriesOf(node, 1)), 0)), sizes;
  const Indices ends = TRY(byAxis(node, TRY(entriesOf(node, 2)), INT64_MAX));
  Indices steps = node.has(4) ? TRY(byAxis(node, TRY(entriesOf(node, 4)), 1))
                              : Indices(node.rank(0), node.arrays.index(1));
  Scalar valid = node.arrays.truth(true);
  for (auto [start, end, step, length] : llvm::zip(starts, ends, steps, node.shape(0))) {
    valid = valid & !equal(step, 0);
    step = clamp(step, -length - 1, length + 1);
    const Scalar back = (step < 0).toIndex();
    auto bound = [&](Scalar position, Term least) {
      return clamp(select(position < 0, position + length, position), least, -back + length);
    };
    start = bound(start, 0);
    const Scalar distance = bound(end, -back) - start;
    sizes.push_back(max((select(step < 0, -distance, distance) + abs(step) - 1) / abs(step), 0));
  }
  const Sizes shape = TRY(declaredLike(node, late, sizes, valid));
  const Value input = node.stored(0);
  return Values{node.arrays.generate(shape, [&](Scalars index) {
    Indices from;
    for (auto [position, start, step, size] : llvm::zip(index, starts, steps, node.shape(0)))
      from.push_back(clamp(start + position * step, 0, size - 1));
    return node.arrays.at(input, from);
  })};
}

FailureOr<Values> slice(Node &node) {
  if (const std::optional<unsigned> late = firstLate(node, {1, 2, 3, 4}))
    return lateSlice(node, *late);
  const Sizes begins = TRY(node.list("starts", 1)), ends = TRY(node.list("ends", 2));
  const Sizes axes = TRY(node.axes(
      TRY(node.list("axes", 3, llvm::to_vector<6>(llvm::seq<int64_t>(std::ssize(begins))))),
      node.rank(0)));
  const Sizes steps = TRY(node.list("steps", 4, Sizes(begins.size(), 1)));
  TRY(node.require(llvm::all_equal({begins.size(), ends.size(), axes.size(), steps.size()}),
                   "its starts, ends, axes and steps differ in length"));
  Sizes starts(node.rank(0), 0), sizes(node.shape(0)), strides(node.rank(0), 1);
  for (auto [axis, begin, end, given] : llvm::zip(axes, begins, ends, steps)) {
    TRY(node.require(given != 0, "it has a step of 0"));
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
  return Values{node.arrays.slice(node.stored(0), starts, sizes, strides)};
}

FailureOr<Sizes> lateParts(Node &node, int64_t axis) {
  const Indices entries = TRY(entriesOf(node, 1));
  Sizes sizes;
  for (auto [part, size] : llvm::enumerate(entries)) {
    auto agrees = [&](SizesRef declared) -> FailureOr<Scalar> {
      return equal(size, declared[TRY(node.axis(axis, std::ssize(declared)))]);
    };
    sizes.push_back(TRY(declaredShape(node, 1, agrees, part))[axis]);
  }
  return sizes;
}

FailureOr<Values> split(Node &node) {
  const int64_t axis = TRY(node.axis(node.integer("axis"), node.rank(0)));
  const int64_t length = node.shape(0)[axis], parts = node.op->getNumResults();
  TRY(node.require(node.integer("num_outputs", parts) == parts,
                   "its num_outputs is not their number"));
  Sizes sizes = firstLate(node, 1) ? TRY(lateParts(node, axis)) : TRY(node.list("split", 1));
  if (sizes.empty())
    for (int64_t part = 0, usual = llvm::divideCeilSigned(length, std::max<int64_t>(parts, 1));
         part < parts; ++part)
      sizes.push_back(std::clamp<int64_t>(length - part * usual, 0, usual));
  Values results;
  int64_t start = 0;
  for (int64_t size : sizes) {
    TRY(node.require(size >= 0 && size <= length - start, "its parts reach beyond its input"));
    results.push_back(node.arrays.sliceAxis(node.stored(0), axis, start, size));
    start += size;
  }
  TRY(node.require(start == length && std::ssize(sizes) == parts,
                   "its parts do not make up its input"));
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

FailureOr<Values> pad(Node &node) {
  Arrays &arrays = node.arrays;
  const StringRef mode = node.choice("mode", {"constant", "edge", "reflect", "wrap"});
  TRY(node.requireAlike({0, 2}));
  const Value input = node.stored(0);
  const Scalar value = node.has(2) && countOf(node.shape(2)) > 0
                           ? node.single(2)
                           : arrays.number(elementOf(input), node.number("value"));
  Sizes shape(node.shape(0));
  Indices offsets;
  if (const std::optional<unsigned> late = firstLate(node, {1, 3})) {
    const Indices margins = TRY(entriesOf(node, 1));
    TRY(node.require(margins.size() % 2 == 0, "it needs two pads for each axis"));
    offsets = TRY(byAxis(node, Scalars(margins).take_front(margins.size() / 2), 0));
    Indices sizes = TRY(byAxis(node, Scalars(margins).take_back(margins.size() / 2), 0));
    for (auto [size, before, own] : llvm::zip(sizes, offsets, node.shape(0)))
      size = before + own + size;
    Scalar valid = arrays.truth(true);
    for (const Scalar margin : margins)
      valid = mode == "constant" || mode == "edge" ? valid : valid & (margin >= 0);
    shape = TRY(declaredLike(node, *late, sizes, valid));
  } else {
    const Sizes margins = TRY(node.list("pads", 1));
    const Sizes axes = TRY(node.axes(
        TRY(node.list("axes", 3, llvm::to_vector<6>(llvm::seq(node.rank(0))))), node.rank(0)));
    TRY(node.require(margins.size() == 2 * axes.size(), "it needs two pads for each axis"));
    TRY(node.require(llvm::all_of(margins, llvm::isInt<32>), "its pads are out of all measure"));
    Sizes before(shape.size(), 0), after = before;
    for (auto [entry, axis] : llvm::enumerate(axes)) {
      before[axis] = margins[entry];
      after[axis] = margins[entry + axes.size()];
      shape[axis] += before[axis] + after[axis];
    }
    shape = node.arrays.checkedShape(shape);
    if (mode == "constant")
      return Values{padOrCrop(node, input, before, after, value)};
    TRY(node.require(countOf(node.shape(0)) > 0, "its input is empty"));
    TRY(node.require(mode == "edge" || llvm::all_of(margins, llvm::isUInt<32>),
                     "it has negative pads in the mode " + mode));
    for (int64_t margin : before)
      offsets.push_back(arrays.index(margin));
  }
  return Values{arrays.generate(shape, [&](Scalars index) {
    Scalar inside = arrays.truth(true);
    Indices from;
    for (auto [position, offset, size] : llvm::zip(index, offsets, node.shape(0))) {
      from.push_back(paddedSource(mode, position - offset, size));
      inside = inside & equal(from.back(), position - offset);
    }
    const Scalar element = arrays.at(input, from);
    return mode == "constant" ? select(inside, element, value) : element;
  })};
}

FailureOr<Values> triangle(Node &node) {
  Arrays &arrays = node.arrays;
  TRY(node.require(node.rank(0) >= 2, "its input must have two axes or more"));
  const Scalar k = node.has(1) ? node.single(1).toIndex() : arrays.index(0);
  const Value kept = arrays.generate(node.shape(0).take_back(2), [&](Scalars i) {
    return node.integer("upper", 1) != 0 ? i[1] - i[0] >= k : i[1] - i[0] <= k;
  });
  return Values{node.map({kept, node.stored(0)}, [](Scalars x) { return select(x[0], x[1], 0); })};
}

} // namespace

void addSlicing(Lowerings &table) {
  table["Slice"] = {slice, {"axes", "ends", "starts"}};
  table["Split"] = {split, {"axis", "num_outputs", "split"}};
  table["Pad"] = {pad, {"mode", "pads", "value"}};
  table["Trilu"] = {triangle, {"upper"}};
}

} // namespace stepwell::onnx
