// TFLite's operators that pick elements by position. A position from the data that is out of range
// stops the program, as it does the interpreter.
#include "pipelines/passes/tfl/Hybrid.h"

using namespace mlir;

namespace stepwell::tfl {
namespace {

Scalar within(Scalar position, int64_t last) { return clamp(position.toIndex(), 0, last); }

/// Each of the result's elements is the input's at an index made axis by axis.
FailureOr<Values> perAxis(Operator &op, SizesRef shape,
                          function_ref<Scalar(Scalar, int64_t)> source) {
  const Value input = op.stored(0);
  return Values{op.arrays.generate(op.arrays.checkedShape(shape), [&](Scalars index) {
    Indices from;
    for (auto [axis, position] : llvm::enumerate(index))
      from.push_back(source(position, static_cast<int64_t>(axis)));
    return op.arrays.at(input, from);
  })};
}

FailureOr<Values> slice(Operator &op) {
  Sizes sizes = TRY(op.integers(2));
  TRY(op.requireShape(1, op.rank(0)));
  TRY(op.requireShape(2, op.rank(0)));
  if (!op.isConstant(1)) {
    if (llvm::is_contained(sizes, -1))
      return op.decline("it runs to the end from a start that is not a constant");
    for (auto [size, whole] : llvm::zip(sizes, op.shape(0)))
      TRY(op.require(size <= whole, "it reaches beyond its input"));
    const Value starts = op.stored(1);
    Sizes choices;
    for (auto [size, whole] : llvm::zip(sizes, op.shape(0)))
      choices.push_back(whole - size + 1);
    TRY(op.checkEach(
        {starts, op.arrays.table(SizesRef(choices).vec())},
        [](Scalars x) { return (x[0] >= 0) & (x[0].toInt(64) < x[1]); },
        "reaches beyond its input"));
    return perAxis(op, sizes, [&](Scalar position, int64_t axis) {
      return position + within(op.arrays.at(starts, position.like(static_cast<double>(axis))),
                               op.shape(0)[axis] - sizes[axis]);
    });
  }
  const Sizes starts = TRY(op.integers(1));
  for (auto [size, start, whole] : llvm::zip(sizes, starts, op.shape(0)))
    size = size == -1 ? whole - start : size;
  return Values{op.arrays.slice(op.stored(0), starts, sizes, Sizes(sizes.size(), 1))};
}

FailureOr<Values> stridedSlice(Operator &op) {
  const Sizes begins = TRY(op.integers(1)), ends = TRY(op.integers(2)), steps = TRY(op.integers(3));
  TRY(op.require(llvm::all_equal({begins.size(), ends.size(), steps.size()}),
                 "its starts, ends and strides differ in length"));
  const auto entries = static_cast<int64_t>(begins.size());
  auto masked = [&](StringRef mask, int64_t entry) { return (op.integer(mask) >> entry & 1) != 0; };
  Sizes starts, sizes, strides, shape;
  auto takeWhole = [&](int64_t until) {
    while (static_cast<int64_t>(starts.size()) < until) {
      sizes.push_back(op.shape(0)[starts.size()]);
      shape.push_back(sizes.back());
      starts.push_back(0);
      strides.push_back(1);
    }
  };
  for (int64_t entry = 0; entry < entries; ++entry) {
    if (masked("ellipsis_mask", entry)) {
      takeWhole(op.rank(0) - llvm::count_if(llvm::seq(entry + 1, entries), [&](int64_t later) {
                  return !masked("new_axis_mask", later);
                }));
      continue;
    }
    if (masked("new_axis_mask", entry)) {
      shape.push_back(1);
      continue;
    }
    const int64_t step = steps[entry];
    if (step == 0 || static_cast<int64_t>(starts.size()) == op.rank(0))
      return op.decline("it has a stride of 0, or more entries than axes");
    const int64_t length = op.shape(0)[starts.size()];
    const int64_t first = step > 0 ? 0 : -1, last = step > 0 ? length : length - 1;
    auto bound = [&](int64_t position) {
      return std::clamp(position < 0 ? position + length : position, first, last);
    };
    const int64_t start =
        masked("begin_mask", entry) ? (step > 0 ? first : last) : bound(begins[entry]);
    const int64_t end = masked("end_mask", entry)
                            ? (step > 0 ? last : first)
                            : bound(ends[entry] + (op.flag("offset") ? start : 0));
    const bool single = masked("shrink_axis_mask", entry);
    if (single && (start < 0 || start >= length))
      return op.decline("it reaches beyond its input");
    starts.push_back(start);
    strides.push_back(step);
    sizes.push_back(single ? 1 : std::max<int64_t>(0, llvm::divideCeilSigned(end - start, step)));
    if (!single)
      shape.push_back(sizes.back());
  }
  takeWhole(op.rank(0));
  return Values{op.arrays.reshape(op.arrays.slice(op.stored(0), starts, sizes, strides), shape)};
}

FailureOr<Value> gather(Operator &op, Value input, Value positions, int64_t axis, int64_t batches) {
  TRY(op.require(batches >= 0 && batches <= std::min(axis, rankOf(positions)) &&
                     shapeOf(input).take_front(batches) == shapeOf(positions).take_front(batches),
                 "the batches of its input and its indices differ"));
  TRY(op.checkIndices(positions, 0, shapeOf(input)[axis] - 1));
  const SizesRef own = shapeOf(positions).drop_front(batches);
  Sizes shape(shapeOf(input));
  shape.insert(shape.erase(shape.begin() + axis), own.begin(), own.end());
  return op.arrays.generate(shape, [&](Scalars index) {
    Indices where(index.take_front(batches)), from(index.take_front(axis));
    llvm::append_range(where, index.slice(axis, own.size()));
    from.push_back(within(op.arrays.at(positions, where), shapeOf(input)[axis] - 1));
    llvm::append_range(from, index.drop_front(axis + own.size()));
    return op.arrays.at(input, from);
  });
}

FailureOr<Values> gatherAlongAxis(Operator &op) {
  const int64_t batches = op.integer("batch_dims");
  return Values{
      TRY(gather(op, op.stored(0), op.stored(1), TRY(op.axis(op.integer("axis"), op.rank(0))),
                 batches < 0 ? batches + op.rank(1) : batches))};
}

FailureOr<Values> lookUpEmbeddings(Operator &op) {
  const bool hybrid = op.encoding(1).quantized() && !op.output().quantized();
  auto rowsOf = [&](Value table) { return gather(op, table, op.stored(0), 0, 0); };
  if (!hybrid)
    return Values{TRY(rowsOf(op.stored(1)))};
  const Encoding weights = hybridEncoding(op, 1);
  return Values{weights.scales.size() > 1 ? TRY(rowsOf(weights.decode(op.arrays, op.stored(1))))
                                          : weights.decode(op.arrays, TRY(rowsOf(op.stored(1))))};
}

FailureOr<Values> gatherNd(Operator &op) {
  const Value input = op.stored(0), positions = op.stored(1);
  TRY(op.require(op.rank(1) > 0 && op.shape(1).back() <= op.rank(0),
                 "its indices do not fit its input"));
  const int64_t depth = op.shape(1).back(), outer = op.rank(1) - 1;
  TRY(op.checkTuples(positions, op.shape(0).take_front(depth), /*wraps=*/false));
  Sizes shape(op.shape(1).drop_back());
  llvm::append_range(shape, op.shape(0).drop_front(depth));
  return Values{op.arrays.generate(shape, [&](Scalars index) {
    Indices from;
    for (int64_t axis = 0; axis < depth; ++axis) {
      Indices where(index.take_front(outer));
      where.push_back(op.arrays.index(axis));
      from.push_back(within(op.arrays.at(positions, where), op.shape(0)[axis] - 1));
    }
    llvm::append_range(from, index.drop_front(outer));
    return op.arrays.at(input, from);
  })};
}

FailureOr<Values> tile(Operator &op) {
  TRY(op.requireShape(1, op.rank(0)));
  Sizes shape = TRY(op.integers(1));
  for (auto [size, own] : llvm::zip(shape, op.shape(0)))
    size *= own;
  return perAxis(op, shape,
                 [&](Scalar position, int64_t axis) { return position % op.shape(0)[axis]; });
}

FailureOr<Values> reverse(Operator &op) {
  Sizes starts(op.rank(0), 0), strides(op.rank(0), 1);
  for (int64_t axis : TRY(op.integers(1))) {
    axis = TRY(op.axis(axis, op.rank(0)));
    starts[axis] = op.shape(0)[axis] - 1;
    strides[axis] = -1;
  }
  return Values{op.arrays.slice(op.stored(0), starts, op.shape(0), strides)};
}

FailureOr<Values> mirrorPad(Operator &op) {
  TRY(op.requireShape(1, {op.rank(0), 2}));
  const Sizes margins = TRY(op.integers(1));
  const int64_t repeated = op.text("mode") == "SYMMETRIC" ? 1 : 0;
  Sizes shape(op.shape(0));
  for (auto [axis, size] : llvm::enumerate(shape))
    size += margins[2 * axis] + margins[2 * axis + 1];
  return perAxis(op, shape, [&](Scalar position, int64_t axis) {
    const int64_t last = op.shape(0)[axis] - 1;
    const Scalar at = position - margins[2 * axis];
    return within(
        select(at < 0, -at - repeated, select(at > last, -at + (2 * last + repeated), at)), last);
  });
}

FailureOr<Values> oneHot(Operator &op) {
  Arrays &arrays = op.arrays;
  const int64_t axis = TRY(op.axis(op.integer("axis"), op.rank(0) + 1));
  Sizes shape(op.shape(0));
  shape.insert(shape.begin() + axis, 1);
  const Value classes = arrays.generate(op.arrays.checkedShape(TRY(op.single(1))),
                                        [&](Scalars i) { return i[0].to(op.encoding(0).storage); });
  return Values{
      arrays.map({arrays.reshape(op.stored(0), shape), arrays.along(classes, axis, op.rank(0) + 1),
                  op.stored(2), op.stored(3)},
                 [](Scalars x) { return select(equal(x[0], x[1]), x[2], x[3]); })};
}

FailureOr<Values> updateSlice(Operator &op) {
  Arrays &arrays = op.arrays;
  const Value input = op.stored(0), update = op.stored(1), starts = op.stored(2);
  TRY(op.requireRank(1, op.rank(0)));
  TRY(op.requireShape(2, op.rank(0)));
  for (auto [size, whole] : llvm::zip(op.shape(1), op.shape(0)))
    TRY(op.require(size <= whole, "its update is larger than its input"));
  return Values{arrays.generate(op.shape(0), [&](Scalars index) {
    Scalar inside = arrays.truth(true);
    Indices from;
    for (auto [axis, position] : llvm::enumerate(index)) {
      const int64_t size = op.shape(1)[axis];
      const Scalar at =
          position - within(arrays.at(starts, position.like(static_cast<double>(axis))),
                            op.shape(0)[axis] - size);
      inside = inside & (at >= 0) & (at < size);
      from.push_back(within(at, size - 1));
    }
    return select(inside, arrays.at(update, from), arrays.at(input, index));
  })};
}

} // namespace

void addIndexingOps(Lowerings &table) {
  table["slice"] = slice;
  table["strided_slice"] = {
      stridedSlice,
      {"begin_mask", "ellipsis_mask", "end_mask", "new_axis_mask", "offset", "shrink_axis_mask"}};
  table["gather"] = {gatherAlongAxis, {"axis", "batch_dims"}};
  table["embedding_lookup"] = lookUpEmbeddings;
  table["gather_nd"] = gatherNd;
  table["tile"] = tile;
  table["reverse_v2"] = reverse;
  table["mirror_pad"] = {mirrorPad, {"mode"}};
  table["one_hot"] = {oneHot, {"axis"}};
  table["dynamic_update_slice"] = updateSlice;
}

} // namespace stepwell::tfl
