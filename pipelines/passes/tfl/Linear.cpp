// TFLite's convolutions and matrix products, in float, in integers, and hybrid.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/tfl/Operator.h"

#include <numeric>

using namespace mlir;

namespace stepwell::tfl {
namespace {

/// What these operators share: a sum of products of an input and a filter, then a bias, a scale and
/// an activation along the last axis.
class Product {
public:
  Product(Operator &op, unsigned inputAt, unsigned filterAt)
      : op(op), arrays(op.arrays), in(op.encoding(inputAt)), weights(op.encoding(filterAt)),
        input(op.stored(inputAt)), filter(op.stored(filterAt)) {
    op.require(!in.quantized() || (in.is8Bit() && weights.is8Bit() && op.output().is8Bit()),
               "it is quantized to other widths than 8 bits");
    op.require(!hybrid() || weights.is8Bit(), "its weights are not of 8 bits");
    op.require(llvm::all_equal(weights.zeroPoints),
               "its weights have a zero point for each channel");
    op.require(weights.quantized() || in.storage == weights.storage, "its operands differ in type");
  }

  bool hybrid() const { return !in.quantized() && weights.quantized(); }
  bool perChannel() const { return weights.scales.size() > 1; }

  /// A hybrid kernel quantizes each item of the batch as it runs, and multiplies integers.
  void quantizeInput(bool asymmetric) {
    Sizes axes(rankOf(input) - 1);
    std::iota(axes.begin(), axes.end(), 1);
    const Scalar zero = arrays.number(in.storage, 0);
    const Value high = arrays.reduce(
        input, axes, zero, [&](Scalars x) { return max(asymmetric ? x[0] : abs(x[0]), x[1]); });
    if (!asymmetric) {
      steps = arrays.map(high, [](Scalars x) { return x[0] / 127; });
      input = arrays.map({input, high}, [](Scalars x) {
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
    input = arrays.map({input, steps, offset}, [](Scalars x) {
      const Scalar step = (x[2] + x[0] * (x[1].like(1) / x[1])).math("round");
      return (clamp(step, -128, 127) - x[2]).toInt(32);
    });
  }

  Scalar padding() const {
    return arrays.number(
        elementOf(input),
        static_cast<double>(in.zeroPoint() - (in.isUnsigned && in.zeroPoint() > 127 ? 256 : 0)));
  }

  /// `sum` builds the loops, and the result is the operator's.
  Value build(unsigned biasAt, function_ref<Value(const Summation &)> sum) {
    auto next = [&](Scalars x) {
      if (!weights.quantized())
        return multiplyAdd(x);
      // A hybrid kernel reads its weights as signed, whatever the file calls them.
      return x[2] + (hybrid() ? x[0] * x[1].toInt(32) : in.centred(x[0]) * weights.centred(x[1]));
    };
    const Type type = weights.quantized() ? arrays.getI32Type() : in.storage;
    const Value sums = sum({arrays.number(type, 0), next});
    const Value bias =
        op.has(biasAt) ? op.stored(biasAt) : arrays.zeros({}, hybrid() ? in.storage : type);
    if (in.quantized())
      return requantize(sums, bias);
    if (hybrid())
      return arrays.map({sums, steps, arrays.table(weights.scales), bias}, [&](Scalars x) {
        return activate(x[0].toFloat() * (x[1] * x[2]) + x[3], op.activation());
      });
    if (!op.has(biasAt) && op.activation().empty())
      return sums;
    return arrays.map({sums, bias},
                      [&](Scalars x) { return activate(x[0] + x[1], op.activation()); });
  }

  Operator &op;
  Arrays &arrays;
  const Encoding in, weights;
  Value input, filter;

private:
  Value requantize(Value sums, Value bias) {
    const Encoding out = op.output();
    const bool isDense = op.op->getName().getStringRef().contains("fully_connected");
    std::vector<int32_t> mantissas, shifts;
    for (float scale : weights.scales) {
      // The kernels that take one scale multiply in float, and the others in double.
      const bool narrow = !perChannel() && (in.isUnsigned || isDense);
      const Multiplier factor(
          (narrow ? in.scale() * scale : static_cast<double>(in.scale()) * scale) /
          static_cast<double>(out.scale()));
      mantissas.push_back(factor.mantissa);
      shifts.push_back(factor.shift);
    }
    return arrays.map({sums, bias, arrays.table(mantissas), arrays.table(shifts)}, [&](Scalars x) {
      return out.finish(rescale(x[0] + x[1], x[2], x[3]), op.activation());
    });
  }

  Value steps; ///< Of a hybrid kernel's input, for each item of the batch.
};

SmallVector<Slide> slidesOf(const Operator &op, SizesRef input, SizesRef filter) {
  op.require(input.size() == 4 && filter.size() == 4, "its tensors must have four axes");
  SmallVector<Slide> slides;
  for (auto [axis, letter] : llvm::enumerate(std::array<std::string, 2>{"h", "w"})) {
    Slide &slide =
        slides.emplace_back(Slide{.size = filter[axis + 1],
                                  .stride = op.integer("stride_" + letter, 1),
                                  .dilation = op.integer("dilation_" + letter + "_factor", 1)});
    op.require(slide.stride > 0 && slide.dilation > 0,
               "its strides and dilations must be positive");
    if (op.text("padding") == "SAME")
      slide.padSame(input[axis + 1]);
  }
  return slides;
}

Results convolution(Operator &op, bool depthwise) {
  Product product(op, 0, 1);
  const SmallVector<Slide> slides = slidesOf(op, op.shape(0), op.shape(1));
  if (product.hybrid())
    product.quantizeInput(depthwise || product.perChannel());
  return {product.build(2, [&](const Summation &sum) {
    if (depthwise)
      return convolveDepthwise(op.arrays, product.input,
                               op.arrays.reshape(product.filter, op.shape(1).drop_front()), slides,
                               product.padding(), sum);
    return convolve(op.arrays, product.input, product.filter, slides, product.padding(), sum);
  })};
}

/// An ordinary convolution, of the input spread out by the stride, with the filter turned round.
Results transposedConvolution(Operator &op) {
  Product product(op, 2, 1);
  if (product.hybrid())
    product.quantizeInput(/*asymmetric=*/true);
  op.requireRank(2, 4);
  const Sizes wanted = op.integers(0);
  const SizesRef input = op.shape(2), filter = op.shape(1);
  Sizes before(4, 0), after(4, 0), gaps(4, 0), starts(4, 0);
  SmallVector<Slide> slides;
  for (auto [index, forward] : llvm::enumerate(slidesOf(op, wanted, filter))) {
    const size_t axis = index + 1;
    const int64_t spread = (input[axis] - 1) * forward.stride + 1;
    gaps[axis] = forward.stride - 1;
    before[axis] = forward.size - 1 - forward.before;
    after[axis] = wanted[axis] + forward.before - spread;
    starts[axis] = forward.size - 1;
    slides.push_back({.size = forward.size});
    if (after[axis] < 0)
      decline("its output is too small for its input");
  }
  return {product.build(3, [&](const Summation &sum) {
    const Value spread = op.arrays.pad(product.input, before, after, product.padding(), gaps);
    const Value turned = op.arrays.slice(product.filter, starts, filter, {1, -1, -1, 1});
    return convolve(op.arrays, spread, turned, slides, product.padding(), sum);
  })};
}

Results fullyConnected(Operator &op) {
  Product product(op, 0, 1);
  if (op.text("weights_format").starts_with("SHUFFLED"))
    decline("its weights are shuffled");
  op.require(op.rank(1) == 2 && op.shape(1).back() > 0, "its weights must be a matrix");
  const int64_t depth = op.shape(1).back();
  product.input = op.arrays.reshape(product.input, {countOf(op.shape(0)) / depth, depth});
  if (product.hybrid())
    product.quantizeInput(op.flag("asymmetric_quantize_inputs"));
  const Value rows = product.build(2, [&](const Summation &sum) {
    return multiplyMatrices(op.arrays, product.input, false, product.filter, true, sum);
  });
  Sizes shape(op.flag("keep_num_dims") ? op.shape(0) : shapeOf(rows));
  shape.back() = shapeOf(rows).back();
  return {op.arrays.reshape(rows, shape)};
}

Results batchMatrixProduct(Operator &op) {
  Product product(op, 0, 1);
  auto multiply = [&](Value right, const Summation &sum) {
    return multiplyMatrices(op.arrays, product.input, op.flag("adj_x"), right, op.flag("adj_y"),
                            sum);
  };
  if (!product.hybrid())
    return {product.build(2, [&](const Summation &sum) { return multiply(product.filter, sum); })};
  op.remark = "computes in float, where the interpreter rounds the input to 8 bits";
  return {multiply(op.real(1), {op.arrays.number(product.in.storage, 0), multiplyAdd})};
}

} // namespace

void addLinearLayers(Lowerings &table) {
  table["conv_2d"] = [](Operator &op) { return convolution(op, false); };
  table["depthwise_conv_2d"] = [](Operator &op) { return convolution(op, true); };
  table["transpose_conv"] = transposedConvolution;
  table["fully_connected"] = fullyConnected;
  table["batch_matmul"] = batchMatrixProduct;
}

} // namespace stepwell::tfl
