// TFLite's hybrid kernels.
#include "pipelines/passes/tfl/Hybrid.h"

#include "pipelines/passes/arrays/Layers.h"

using namespace mlir;

namespace stepwell::tfl {

RoundedInput::RoundedInput(Arrays &arrays, Value input, SizesRef axes, bool asymmetric) {
  const Scalar zero = arrays.number(elementOf(input), 0);
  const Value high = arrays.reduce(
      input, axes, zero, [&](Scalars x) { return max(asymmetric ? x[0] : abs(x[0]), x[1]); });
  if (!asymmetric) {
    steps = arrays.map(high, [](Scalars x) { return x[0] / 127; });
    integers = arrays.map({input, high}, [](Scalars x) {
      const Scalar inverse = select(x[1] > 0, x[1].like(127) / x[1], 0);
      return clamp((x[0] * inverse).math("round"), -127, 127).toInt(32);
    });
    return;
  }
  const Value low = arrays.reduce(input, axes, zero, [](Scalars x) { return min(x[0], x[1]); });
  const Type f64 = arrays.getF64Type();
  const Value exact = arrays.map({low, high}, [&](Scalars x) {
    return select(x[0] < x[1], (x[1].to(f64) - x[0].to(f64)) / 255, 1);
  });
  steps = arrays.map(exact, [](Scalars x) { return x[0].toFloat(); });
  const Value offset = arrays.map({low, exact}, [&](Scalars x) {
    return clamp((-x[0].to(f64) / x[1] - 128).math("round"), -128, 127).toFloat();
  });
  integers = arrays.map({input, steps, offset}, [](Scalars x) {
    const Scalar step = (x[2] + x[0] * (x[1].like(1) / x[1])).math("round");
    return (clamp(step, -128, 127) - x[2]).toInt(32);
  });
}

Encoding hybridEncoding(const Operator &op, unsigned operand) {
  Encoding weights = op.encoding(operand);
  op.expect(weights.is8Bit(), "its weights are not of 8 bits");
  weights.isUnsigned = false;
  std::ranges::fill(weights.zeroPoints, 0);
  return weights;
}

Value multiplyHybrid(Operator &op, Value input, bool transposeInput, unsigned weights,
                     bool transposeWeights) {
  Arrays &arrays = op.arrays;
  const Encoding encoding = hybridEncoding(op, weights);
  op.expect(encoding.scales.size() == 1, "its weights have a scale for each channel");
  op.expect(rankOf(input) >= 2 && elementOf(input).isF32(), "its input must be matrices of f32");
  if (arrays.reason)
    return input;
  const RoundedInput rounded(arrays, input, rankOf(input) - (transposeInput ? 2 : 1),
                             op.flag("asymmetric_quantize_inputs"));
  const Value sums =
      multiplyMatrices(arrays, rounded.integers, transposeInput, op.stored(weights),
                       transposeWeights, {arrays.number(arrays.getI32Type(), 0), addHybridProduct});
  Sizes byRow(shapeOf(rounded.steps));
  if (transposeInput)
    std::swap(byRow.end()[-1], byRow.end()[-2]);
  return arrays.map({sums, arrays.reshape(rounded.steps, byRow)},
                    [&](Scalars x) { return x[0].toFloat() * (x[1] * encoding.scale()); });
}

} // namespace stepwell::tfl
