// TFLite's operators that write at positions from the data.
#include "pipelines/passes/arrays/Loops.h"
#include "pipelines/passes/tfl/Operator.h"

#include <cfloat>

using namespace mlir;

namespace stepwell::tfl {
namespace {

using Combine = Scalar (*)(Scalar, Term);

Scalar addOrJoin(Scalar old, Term update) {
  return old.type().isInteger(1) ? old | update : old + update;
}

/// Each tuple along the last axis names a part of the tensor, with which one of the updates is
/// combined.
FailureOr<Values> scatterTuples(Operator &op, Value tensor, Value tuples, Value updates,
                                Combine combine) {
  Arrays &arrays = op.arrays;
  const SizesRef shape = shapeOf(tensor);
  TRY(op.require(rankOf(tuples) > 0 && shapeOf(tuples).back() <= rankOf(tensor),
                 "its indices do not fit its result"));
  const int64_t depth = shapeOf(tuples).back(), outer = rankOf(tuples) - 1;
  Sizes expected(shapeOf(tuples).drop_back());
  llvm::append_range(expected, shape.drop_front(depth));
  updates = arrays.broadcast(updates, expected);
  TRY(op.checkTuples(tuples, shape.take_front(depth), /*wraps=*/false));
  return Values{scatter(arrays, tensor, expected, [&](Scalars index) -> Update {
    Indices place;
    for (int64_t axis = 0; axis < depth; ++axis) {
      Indices where(index.take_front(outer));
      where.push_back(arrays.index(axis));
      place.push_back(clamp(arrays.at(tuples, where).toIndex(), 0, shape[axis] - 1));
    }
    llvm::append_range(place, index.drop_front(outer));
    return {place, [combine, update = arrays.at(updates, index)](Scalar old) {
              return combine(old, update);
            }};
  })};
}

/// The shape of the result, which an operand lists.
FailureOr<Sizes> listedShape(Operator &op, unsigned operand) {
  if (op.isConstant(operand))
    return op.arrays.checkedShape(TRY(op.integers(operand)));
  const Sizes shape = TRY(op.declaredShape(operand));
  TRY(op.requireShape(operand, std::ssize(shape)));
  const Value sizes = op.stored(operand);
  Scalar agrees = op.arrays.truth(true);
  for (auto [axis, size] : llvm::enumerate(shape))
    agrees = agrees & equal(op.arrays.at(sizes, op.arrays.index(static_cast<int64_t>(axis))), size);
  TRY(op.checkDeclared(agrees));
  return shape;
}

FailureOr<Values> scatterIntoZeros(Operator &op) {
  const Value updates = op.stored(1);
  return scatterTuples(op, op.arrays.zeros(TRY(listedShape(op, 2)), elementOf(updates)),
                       op.stored(0), updates, addOrJoin);
}

FailureOr<Values> sparseToDense(Operator &op) {
  Arrays &arrays = op.arrays;
  const Value tuples =
      op.rank(0) == 2 ? op.stored(0) : arrays.reshape(op.stored(0), {countOf(op.shape(0)), 1});
  return scatterTuples(op, arrays.filled(TRY(listedShape(op, 1)), arrays.only(op.stored(3))),
                       tuples, op.stored(2),
                       [](Scalar old, Term update) { return update.beside(old); });
}

/// A negative id drops its part of the input. A segment without parts keeps the start.
FailureOr<Values> reduceSegments(Operator &op, int64_t count, Scalar start, Combine combine) {
  Arrays &arrays = op.arrays;
  const int64_t outer = op.rank(1);
  TRY(op.require(outer <= op.rank(0) && op.shape(0).take_front(outer) == op.shape(1),
                 "its ids do not fit its input"));
  const Value input = op.stored(0), ids = op.stored(1);
  TRY(op.checkIndices(ids, INT32_MIN, count - 1));
  Sizes shape{count};
  llvm::append_range(shape, op.shape(0).drop_front(outer));
  return Values{scatter(arrays, arrays.filled(arrays.checkedShape(shape), start), op.shape(0),
                        [&](Scalars index) -> Update {
                          const Scalar id = arrays.at(ids, index.take_front(outer)).toIndex(),
                                       element = arrays.at(input, index);
                          Indices place{clamp(id, 0, count - 1)};
                          llvm::append_range(place, index.drop_front(outer));
                          return {place, [=](Scalar old) {
                                    return select(id >= 0, combine(old, element), old);
                                  }};
                        })};
}

/// A start that is infinite stands for the type's last finite number.
Rule unsortedSegments(double start, Combine combine) {
  return [=](Operator &op) -> FailureOr<Values> {
    const Type type = op.encoding(0).storage;
    TRY(op.require(type.isF32() || type.isInteger(32), "its elements are neither f32 nor i32"));
    const double finite = type.isF32() ? std::clamp<double>(start, -FLT_MAX, FLT_MAX)
                                       : std::clamp<double>(start, INT32_MIN, INT32_MAX);
    return reduceSegments(op, TRY(op.single(2)), op.arrays.number(type, finite), combine);
  };
}

} // namespace

void addScatters(Lowerings &table) {
  table["scatter_nd"] = scatterIntoZeros;
  table["sparse_to_dense"] = sparseToDense;
  table["segment_sum"] = [](Operator &op) -> FailureOr<Values> {
    const Sizes ids = TRY(op.integers(1));
    TRY(op.require(llvm::is_sorted(ids) && (ids.empty() || ids.front() >= 0),
                   "its ids must be sorted, and none may be negative"));
    return reduceSegments(op, ids.empty() ? 0 : ids.back() + 1,
                          op.arrays.number(op.encoding(0).storage, 0), operator+);
  };
  table["unsorted_segment_sum"] = unsortedSegments(0, operator+);
  table["unsorted_segment_prod"] = unsortedSegments(1, operator*);
  table["unsorted_segment_max"] = unsortedSegments(-INFINITY, max);
  table["unsorted_segment_min"] = unsortedSegments(INFINITY, min);
}

} // namespace stepwell::tfl
