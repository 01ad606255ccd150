// Loops that go along an axis one index at a time.
#include "pipelines/passes/onnx/Steps.h"

#include "pipelines/passes/hlo/HloSupport.h"

using namespace mlir;

namespace stepwell::onnx {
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

} // namespace stepwell::onnx
