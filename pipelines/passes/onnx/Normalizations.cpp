// ONNX's normalizations, and Softmax with its kin.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/onnx/Node.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

Value sumOver(Node &node, Value input, SizesRef axes) {
  return node.arrays.reduce(input, axes, node.arrays.number(elementOf(input), 0), plus);
}

Value meanOver(Node &node, Value input, SizesRef axes) {
  int64_t count = 1;
  for (int64_t axis : axes)
    count *= shapeOf(input)[axis];
  return node.map(sumOver(node, input, axes), [&](Scalars x) { return x[0] / count; });
}

struct Moments {
  Moments(Node &node, Value input, SizesRef axes) : mean(meanOver(node, input, axes)) {
    const Value squares =
        node.map({input, mean}, [](Scalars x) { return (x[0] - x[1]) * (x[0] - x[1]); });
    variance = meanOver(node, squares, axes);
  }
  Value mean, variance;
};

Scalar inverseDeviation(const Node &node, Scalar variance) {
  return variance.like(1) / (variance + node.number("epsilon", 1e-5)).math("sqrt");
}

/// An operand in the type that the input is computed in.
Value like(Node &node, unsigned operand, Value input) {
  const Value own = node.reals(operand);
  if (elementOf(own) == elementOf(input))
    return own;
  return node.map(own, [&](Scalars x) { return x[0].to(elementOf(input)); });
}

FailureOr<Value> perChannel(Node &node, unsigned operand, Value input) {
  TRY(node.requireShape(operand, node.shape(0)[TRY(node.axis(1, node.rank(0)))]));
  return node.arrays.along(like(node, operand, input), 1, node.rank(0));
}

FailureOr<Values> batchNormalization(Node &node) {
  const Value input = node.reals(0);
  Value mean = TRY(perChannel(node, 3, input)), variance = TRY(perChannel(node, 4, input));
  Values results(1);
  TRY(node.require(node.opset() >= 7 || node.flag("is_test"), "its is_test is off"));
  // Before opset 14, a node says that it trains by having further outputs, used or not.
  if (node.opset() < 14 ? node.op->getNumResults() > 1 : node.flag("training_mode")) {
    Sizes axes{0};
    llvm::append_range(axes, llvm::seq<int64_t>(2, node.rank(0)));
    const Moments batch(node, input, axes);
    const double momentum = node.number("momentum", 0.9);
    for (auto [running, own] : {std::pair(mean, batch.mean), {variance, batch.variance}})
      results.push_back(node.reshape(
          node.map({running, own},
                   [&](Scalars x) {
                     return (x[0] * momentum + x[1] * (1 - momentum)).to(node.element(3));
                   }),
          node.shape(3)));
    std::tie(mean, variance) = std::pair(batch.mean, batch.variance);
  }
  const Value factor = node.map({TRY(perChannel(node, 1, input)), variance},
                                [&](Scalars x) { return x[0] * inverseDeviation(node, x[1]); });
  // With the mean folded into the bias, an input near a large mean would lose its digits.
  results[0] = node.narrowed(node.map({input, mean, factor, TRY(perChannel(node, 2, input))},
                                      [](Scalars x) { return (x[0] - x[1]) * x[2] + x[3]; }));
  return results;
}

/// Gives the result, the mean and the inverse of the deviation. The bias may be null.
FailureOr<Values> standardized(Node &node, Value input, int64_t firstAxis, Value scale,
                               Value bias) {
  const Moments moments(node, input, llvm::to_vector(llvm::seq(firstAxis, node.rank(0))));
  const Value inverse =
      node.map(moments.variance, [&](Scalars x) { return inverseDeviation(node, x[0]); });
  SmallVector<Value> inputs{input, moments.mean, inverse, scale};
  if (bias)
    inputs.push_back(bias);
  const Value result = node.map(inputs, [&](Scalars x) {
    const Scalar scaled = (x[0] - x[1]) * x[2] * x[3];
    return bias ? scaled + x[4] : scaled;
  });
  TRY(node.requireShape(0, shapeOf(result)));
  return Values{node.narrowed(result), moments.mean, inverse};
}

FailureOr<Values> layerNormalization(Node &node) {
  const Value input = node.reals(0);
  Values results =
      TRY(standardized(node, input, TRY(node.axis(node.integer("axis", -1), node.rank(0))),
                       like(node, 1, input), node.has(2) ? like(node, 2, input) : nullptr));
  const Type stash = node.typeNamed("stash_type", node.arrays.getF32Type());
  for (Value &moment : llvm::drop_begin(results))
    moment = node.map(moment, [&](Scalars x) { return x[0].to(stash); });
  return results;
}

FailureOr<Values> instanceNormalization(Node &node) {
  const Value input = node.reals(0), scale = TRY(perChannel(node, 1, input));
  return standardized(node, input, 2, scale, TRY(perChannel(node, 2, input)));
}

FailureOr<Values> localResponse(Node &node) {
  const int64_t size = node.integer("size"),
                channels = node.shape(0)[TRY(node.axis(1, node.rank(0)))];
  TRY(node.require(size > 0 && size <= INT32_MAX, "its size must be positive"));
  const Value input = node.reals(0);
  const Value squares =
      node.reshape(node.map(input, [](Scalars x) { return x[0] * x[0]; }),
                   {node.shape(0)[0], channels, countOf(node.shape(0).drop_front(2))});
  const Scalar zero = node.arrays.number(elementOf(input), 0);
  const Slide slide{.size = size, .before = (size - 1) / 2, .after = size / 2};
  const Value sums = pool(node.arrays, squares, slide, zero, {zero, plus});
  return Values{node.narrowed(node.map({input, node.reshape(sums, node.shape(0))}, [&](Scalars x) {
    const Scalar base =
        x[1] * (node.number("alpha", 1e-4) / static_cast<double>(size)) + node.number("bias", 1);
    return x[0] / base.math("powf", base.like(node.number("beta", 0.75)));
  }))};
}

/// A vector whose norm is zero gives zeros.
FailureOr<Values> normNormalization(Node &node) {
  const int64_t p = node.integer("p", 2);
  TRY(node.require(p == 1 || p == 2, "its p must be 1 or 2"));
  const Value input = node.reals(0);
  const Value sums =
      sumOver(node, node.map(input, [&](Scalars x) { return p == 1 ? abs(x[0]) : x[0] * x[0]; }),
              TRY(node.axis(node.integer("axis", -1), node.rank(0))));
  return Values{node.narrowed(node.map({input, sums}, [&](Scalars x) {
    const Scalar norm = p == 1 ? x[1] : x[1].math("sqrt");
    return select(equal(norm, 0), norm, x[0] / norm);
  }))};
}

/// Before opset 13 these operators took all axes from theirs on as one.
Rule alongAxis(Value (*build)(Node &, Value, int64_t)) {
  auto lowering = [=](Node &node) -> FailureOr<Values> {
    const bool flattens = node.opset() < 13;
    const int64_t axis = TRY(node.axis(node.integer("axis", flattens ? 1 : -1), node.rank(0)));
    Sizes shape(node.shape(0));
    if (flattens) {
      shape.resize(axis);
      shape.push_back(countOf(node.shape(0).drop_front(axis)));
    }
    const Value result = build(node, node.reshape(node.reals(0), shape), axis);
    return Values{node.reshape(node.narrowed(result), node.shape(0))};
  };
  return {lowering, {"axis"}};
}

Value hardmax(Node &node, Value input, int64_t axis) {
  Arrays &arrays = node.arrays;
  return node.map(
      {positionOfExtreme(arrays, input, axis, true), arrays.positionsAlong(input, axis)},
      [&](Scalars x) { return equal(x[0], x[1]).to(elementOf(input)); });
}

} // namespace

void addNormalizations(Lowerings &table) {
  table["BatchNormalization"] = {
      batchNormalization,
      {"epsilon", "is_test", "momentum", "training_mode", atDefault("spatial", 1)}};
  table["InstanceNormalization"] = {instanceNormalization, {"epsilon"}};
  table["LayerNormalization"] = {layerNormalization, {"axis", "epsilon", "stash_type"}};
  table["LpNormalization"] = {normNormalization, {"axis", "p"}};
  table["LRN"] = {localResponse, {"alpha", "beta", "bias", "size"}};
  table["Softmax"] = alongAxis([](Node &node, Value input, int64_t axis) {
    return softmax(node.arrays, input, axis, 1, false);
  });
  table["LogSoftmax"] = alongAxis([](Node &node, Value input, int64_t axis) {
    return softmax(node.arrays, input, axis, 1, true);
  });
  table["Hardmax"] = alongAxis(hardmax);
}

} // namespace stepwell::onnx
