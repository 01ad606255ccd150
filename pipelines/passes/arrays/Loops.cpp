// scf loops that carry tensors, for what must go one index at a time.
#include "pipelines/passes/arrays/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace stepwell {
namespace {

struct Step {
  Step(Arrays &arrays, Value whole, int64_t axis, Scalar index)
      : shape(shapeOf(whole)), starts(shape.size(), arrays.getIndexAttr(0)),
        strides(shape.size(), arrays.getIndexAttr(1)) {
    shape[axis] = 1;
    starts[axis] = index.toIndex().value;
    sizes = getAsIndexOpFoldResult(arrays.getContext(), shape);
  }
  Sizes shape;
  SmallVector<OpFoldResult> starts, sizes, strides;
};

} // namespace

Values forEachIndex(Arrays &arrays, SizesRef shape, ValueRange carried,
                    function_ref<Values(ValueRange, ValueRange)> body) {
  const Values starts(shape.size(), arrays.index(0).value);
  const Values steps(shape.size(), arrays.index(1).value);
  const Values ends =
      llvm::map_to_vector(shape, [&](int64_t size) { return arrays.index(size).value; });
  // The loop nest moves the insertion point of the builder that it is given.
  return scf::buildLoopNest(arrays, arrays.getLoc(), starts, ends, steps, carried,
                            [&](OpBuilder &, Location, ValueRange indices, ValueRange values) {
                              return body(indices, values);
                            })
      .results;
}

Values repeat(Arrays &arrays, int64_t count, ValueRange carried,
              function_ref<Values(Scalar, ValueRange)> body) {
  if (count == 0)
    return Values(carried);
  return forEachIndex(arrays, count, carried, [&](ValueRange index, ValueRange values) {
    return body({arrays, index[0]}, values);
  });
}

Value takeStep(Arrays &arrays, Value whole, int64_t axis, Scalar index) {
  const Step step(arrays, whole, axis, index);
  return arrays.create<tensor::ExtractSliceOp>(whole, step.starts, step.sizes, step.strides);
}

Value putStep(Arrays &arrays, Value whole, int64_t axis, Scalar index, Value part) {
  const Step step(arrays, whole, axis, index);
  return arrays.create<tensor::InsertSliceOp>(arrays.reshape(part, step.shape), whole, step.starts,
                                              step.sizes, step.strides);
}

} // namespace stepwell
