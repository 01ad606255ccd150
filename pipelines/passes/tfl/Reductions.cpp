// TFLite's reductions, and the operators that normalize along an axis.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/tfl/FixedPoint.h"
#include "pipelines/passes/tfl/Operator.h"

#include <bit>

using namespace mlir;

namespace stepwell::tfl {
namespace {

/// The kernels let an axis come twice.
FailureOr<Sizes> axesOf(const Operator &op) {
  Sizes axes = TRY(op.integers(1));
  for (int64_t &axis : axes)
    axis = TRY(op.axis(axis, op.rank(0)));
  return axes;
}

Value withoutAxes(Operator &op, Value reduced, SizesRef axes) {
  Sizes shape;
  for (int64_t axis = 0; axis < rankOf(reduced); ++axis)
    if (op.flag("keep_dims") || !llvm::is_contained(axes, axis))
      shape.push_back(shapeOf(reduced)[axis]);
  return op.arrays.reshape(reduced, shape);
}

Value quantizedSum(Operator &op, SizesRef axes, bool mean) {
  Arrays &arrays = op.arrays;
  const Encoding in = op.encoding(0), out = op.output();
  const Value sums = arrays.reduce(op.stored(0), axes, arrays.number(arrays.getI32Type(), 0),
                                   [&](Scalars x) { return in.centred(x[0]) + x[1]; });
  Multiplier factor(static_cast<double>(in.scale()) / out.scale());
  if (const int64_t count = countOf(op.shape(0)) / std::max<int64_t>(countOf(shapeOf(sums)), 1);
      mean && count > 0) {
    // The kernel folds the division into the factor, keeping as many bits as it can.
    const int spare = std::min({static_cast<int>(std::bit_width(static_cast<uint64_t>(count))) - 1,
                                32, 31 + factor.shift});
    factor.mantissa = static_cast<int32_t>((int64_t{factor.mantissa} << spare) / count);
    factor.shift -= spare;
  }
  return arrays.map(sums, [&](Scalars x) { return out.finish(rescale(x[0], factor), ""); });
}

FailureOr<Values> reduction(Operator &op, StringRef kind) {
  Arrays &arrays = op.arrays;
  const Sizes axes = TRY(axesOf(op));
  const bool adds = kind == "sum" || kind == "mean";
  if (adds && op.encoding(0).is8Bit() && op.output().is8Bit())
    return Values{withoutAxes(op, quantizedSum(op, axes, kind == "mean"), axes)};
  const Value input = op.real(0);
  const Type type = elementOf(input);
  if (kind == "mean" && type.isInteger())
    return Values{withoutAxes(op, op.encoded(integerMean(arrays, input, axes)), axes)};
  const bool extreme = kind == "reduce_max" || kind == "reduce_min";
  const Scalar start =
      extreme ? Scalar::extreme(arrays, type, kind == "reduce_min")
              : arrays.number(type, kind == "reduce_prod" || kind == "reduce_all" ? 1 : 0);
  Value reduced = arrays.reduce(input, axes, start, [&](Scalars x) {
    if (extreme)
      return kind == "reduce_max" ? max(x[0], x[1]) : min(x[0], x[1]);
    return adds ? x[1] + x[0] : kind == "reduce_any" ? x[1] | x[0] : x[1] * x[0];
  });
  const int64_t count = countOf(op.shape(0)) / std::max<int64_t>(countOf(shapeOf(reduced)), 1);
  if (kind == "mean")
    reduced = arrays.map(reduced, [&](Scalars x) { return x[0] / count; });
  return Values{withoutAxes(op, op.encoded(reduced), axes)};
}

FailureOr<Values> position(Operator &op, bool greatest) {
  const int64_t axis = TRY(op.axis(TRY(op.single(1)), op.rank(0)));
  return Values{
      withoutAxes(op, op.encoded(positionOfExtreme(op.arrays, op.real(0), axis, greatest)), axis)};
}

/// 1 / (1 + x) for x in [0, 1), with 31 bits after the point: three of Newton's steps from a line.
Scalar reciprocalOfOnePlus(Scalar x) {
  auto doubled = [](Scalar number, int times) {
    return clamp(number.toInt(64) << times, INT32_MIN, INT32_MAX).toInt(32);
  };
  constexpr int32_t one = 1 << 29;
  const Scalar half = ((x.toInt(64) + (int64_t{1} << 31)) >> 1).toInt(32);
  Scalar guess =
      highProduct(half, x.like(std::round(-32.0 / 17 * one))) + std::round(48.0 / 17 * one);
  for (int step = 0; step < 3; ++step)
    guess = guess + doubled(highProduct(guess, x.like(one) - highProduct(half, guess)), 2);
  return doubled(guess, 1);
}

Value quantizedSoftmax(Operator &op) {
  constexpr int sumBits = 12; ///< Before the point.
  Arrays &arrays = op.arrays;
  const Encoding in = op.encoding(0), out = op.output();
  const int64_t axis = op.rank(0) - 1;
  const Type i32 = arrays.getI32Type();
  const Value input = op.stored(0),
              table = arrays.table(softmaxTable(op.number("beta", 1) * in.scale()));
  const Value peak = arrays.reduce(input, axis, Scalar::extreme(arrays, i32, false),
                                   [&](Scalars x) { return max(in.centred(x[0]), x[1]); });
  const Value powers = arrays.map(
      {input, peak}, [&](Scalars x) { return arrays.at(table, x[1] - in.centred(x[0])); });
  const Value total = arrays.reduce(powers, axis, arrays.number(i32, 0),
                                    [](Scalars x) { return x[1] + roundedShift(x[0], sumBits); });
  const Value spare = arrays.map(total, [](Scalars x) { return x[0].math("ctlz"); });
  const Value share = arrays.map(
      {total, spare}, [](Scalars x) { return reciprocalOfOnePlus((x[0] << x[1]) & INT32_MAX); });
  return arrays.map({powers, share, spare}, [&](Scalars x) {
    return out.finish(roundedShift(highProduct(x[0], x[1]), -x[2] + (sumBits + 31 - 8)), "");
  });
}

FailureOr<Values> normalizeExponentials(Operator &op, bool logarithm) {
  const int64_t axis = TRY(op.axis(-1, op.rank(0)));
  // The kernel's sum has no room for 4096 elements.
  if (!logarithm && op.encoding(0).is8Bit() && op.output().is8Bit() &&
      op.output().scale() == 1.0F / 256 && op.shape(0)[axis] < 4096)
    return Values{quantizedSoftmax(op)};
  return Values{op.encoded(softmax(op.arrays, op.real(0), axis, op.number("beta", 1), logarithm))};
}

FailureOr<Values> normalizeLength(Operator &op) {
  Arrays &arrays = op.arrays;
  const Value input = op.real(0);
  const Value squares = arrays.reduce(input, op.rank(0) - 1, arrays.number(elementOf(input), 0),
                                      [](Scalars x) { return x[1] + x[0] * x[0]; });
  return Values{op.encoded(
      arrays.map({input, squares}, [](Scalars x) { return x[0] / max(x[1].math("sqrt"), 1e-6); }))};
}

FailureOr<Values> cumulativeSum(Operator &op) {
  return Values{runningSum(op.arrays, op.stored(0), TRY(op.axis(TRY(op.single(1)), op.rank(0))),
                           op.flag("exclusive"), op.flag("reverse"))};
}

} // namespace

void addReductions(Lowerings &table) {
  for (StringRef kind :
       {"sum", "mean", "reduce_max", "reduce_min", "reduce_prod", "reduce_any", "reduce_all"})
    table[kind] = {[kind](Operator &op) { return reduction(op, kind); }, {"keep_dims"}};
  table["arg_max"] = [](Operator &op) { return position(op, true); };
  table["arg_min"] = [](Operator &op) { return position(op, false); };
  table["softmax"] = {[](Operator &op) { return normalizeExponentials(op, false); }, {"beta"}};
  table["log_softmax"] = [](Operator &op) { return normalizeExponentials(op, true); };
  table["l2_normalization"] = {normalizeLength, {atDefault("fused_activation_function", "NONE")}};
  table["cumsum"] = {cumulativeSum, {"exclusive", "reverse"}};
}

} // namespace stepwell::tfl
