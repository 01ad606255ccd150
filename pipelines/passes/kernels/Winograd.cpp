// Rewrites 3x3 convolutions by Winograd's minimal filtering, where that pays.
//
// A square of m x m results reads (m + 2) x (m + 2) inputs. Inputs and filter are taken as
// polynomials and evaluated at m + 2 points along each axis. There the convolution is one matrix
// product for each pair of points, from which the results are interpolated. For m = 4 that takes 36
// multiplications in place of 144. Both transforms are products with a constant matrix, so all
// three ops become ordinary kernels.
//
// No preset has this pass. Every result of a square depends on all its inputs, and the terms from
// outside a result's own window only cancel up to rounding. So an outlier or a NaN spreads.
#include "pipelines/passes/PassSupport.h"
#include "pipelines/passes/kernels/Evaluate.h"
#include "pipelines/passes/kernels/Schedule.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_WINOGRAD
#include "pipelines/passes/Passes.h.inc"

namespace {

using Matrix = std::vector<std::vector<double>>;
constexpr int64_t taps = 3;

struct Transforms {
  Matrix input, filter, output;
};

/// The coefficients, lowest first, of the product of (x - point) over all points but `skipped`.
std::vector<double> polynomialWithRoots(ArrayRef<double> points, size_t skipped) {
  std::vector<double> coefficients(points.size() + 1, 0);
  coefficients[0] = 1;
  for (auto [index, point] : llvm::enumerate(points))
    for (size_t power = points.size() + 1; index != skipped && power-- > 0;)
      coefficients[power] = (power > 0 ? coefficients[power - 1] : 0) - point * coefficients[power];
  return coefficients;
}

/// The last point is infinity. Of the others, ones that lie close around 1 lose the fewest digits.
Transforms transformsFor(int64_t side) {
  const std::vector<double> points =
      side == 2 ? std::vector{0.0, 1.0, -1.0} : std::vector{0.0, 0.625, -0.625, 1.5, -1.5};
  Transforms made{.output = Matrix(side)};
  for (auto [index, point] : llvm::enumerate(points)) {
    double scale = 1;
    for (const double other : points)
      scale *= other == point ? 1 : point - other;
    made.input.push_back(polynomialWithRoots(points, index));
    made.filter.push_back({1 / scale, point / scale, point * point / scale});
    for (auto [power, row] : llvm::enumerate(made.output))
      row.push_back(std::pow(point, power));
  }
  made.input.push_back(polynomialWithRoots(points, points.size()));
  made.filter.push_back({0, 0, 1});
  for (std::vector<double> &row : made.output)
    row.push_back(&row == &made.output.back() ? 1 : 0);
  return made;
}

/// The matrix applied along two axes at once: two rows, then two columns.
std::vector<double> squared(const Matrix &matrix) {
  std::vector<double> entries;
  for (const auto &first : matrix)
    for (const auto &second : matrix)
      for (const double left : first)
        for (const double right : second)
          entries.push_back(left * right);
  return entries;
}

struct Convolution {
  Value input;
  /// Batch, height, width and channels of the result.
  Sizes shape;
  int64_t depth = 0;
  /// By tap, input channel and output channel.
  DenseElementsAttr filter;
  Access filterAccess;
  FloatAttr start;
};

bool sumsProducts(GenericOp op) {
  Block &body = *op.getBody();
  auto total = body.getTerminator()->getOperand(0).getDefiningOp<arith::AddFOp>();
  auto product = dyn_cast<arith::MulFOp>(body.front());
  return body.getOperations().size() == 3 && total && product && total.getType().isF32() &&
         llvm::is_contained(total->getOperands(), body.getArgument(2)) &&
         llvm::is_contained(total->getOperands(), product.getResult());
}

/// Channels-last, with a stride and a dilation of 1, one group and constant weights.
std::optional<Convolution> asConvolution(GenericOp op) {
  const std::optional<Nest> nest =
      isContraction(op) && sumsProducts(op) ? nestOf(op) : std::nullopt;
  if (!nest || nest->parallelLoops != 4 || nest->sizes.size() != 7 ||
      rankOf(op.getInputs()[0]) != 4)
    return {};
  const Access &input = nest->operands[0], &filter = nest->operands[1];
  Convolution found{.input = op.getInputs()[0],
                    .shape = Sizes(shapeOf(op.getResult(0))),
                    .depth = shapeOf(op.getInputs()[0]).back(),
                    .filter = constantValue(op.getInputs()[1]),
                    .filterAccess = {.offset = filter.offset},
                    .start = dyn_cast_or_null<FloatAttr>(uniformValue(op.getOutputs()[0]))};
  const Sizes padded{found.shape[0], found.shape[1] + taps - 1, found.shape[2] + taps - 1,
                     found.depth};
  const Sizes strides = computeSuffixProduct(padded);
  if (!found.filter || !found.start || filter.panel > 0 ||
      shapeOf(found.input) != SizesRef(padded) || input.strides[3] != 0)
    return {};
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto *loop = std::find(input.strides.begin() + 4, input.strides.end(), strides[axis + 1]);
    if ((found.shape[axis] > 1 && input.strides[axis] != strides[axis]) ||
        filter.strides[axis] != 0 || loop == input.strides.end() ||
        nest->sizes[loop - input.strides.begin()] != (axis < 2 ? taps : found.depth))
      return {};
    found.filterAccess.strides.push_back(filter.strides[loop - input.strides.begin()]);
  }
  found.filterAccess.strides.push_back(filter.strides[3]);
  return found;
}

/// The side of the squares that takes the least time; 0 if none beats the direct way.
int64_t bestSide(const Convolution &layer) {
  // With fewer squares, the larger weights take longer to fetch than to use.
  constexpr int64_t fewestSquares = 32;
  // What a trip of one element through the cache costs, in multiplications.
  constexpr int64_t trip = 24;
  const int64_t depth = layer.depth, outputs = layer.shape[3],
                pixels = countOf(layer.shape) / outputs;
  int64_t best = 0, least = pixels * taps * taps * depth * outputs * 9 / 10;
  for (const int64_t side : {2, 4}) {
    const int64_t points = (side + 2) * (side + 2), squares = pixels / side / side;
    const int64_t cost =
        squares * points *
        (depth * (points + trip) + depth * outputs + outputs * (side * side + trip));
    if (layer.shape[1] % side == 0 && layer.shape[2] % side == 0 && squares >= fewestSquares &&
        cost < least) {
      best = side;
      least = cost;
    }
  }
  return best;
}

Value weightsOf(Arrays &arrays, const std::vector<double> &numbers, SizesRef shape) {
  const std::vector<float> rounded(numbers.begin(), numbers.end());
  return arrays.constant(
      DenseElementsAttr::get(RankedTensorType::get(shape, arrays.getF32Type()), ArrayRef(rounded)));
}

std::vector<double> transformedFilter(const Convolution &layer, const Matrix &transform) {
  const Sizes shape{taps, taps, layer.depth, layer.shape[3]};
  std::vector<char> bytes(countOf(shape) * sizeof(float));
  copyElements(layer.filter, layer.filterAccess, bytes, {.strides = computeSuffixProduct(shape)},
               shape);
  std::vector<float> weights(countOf(shape));
  std::memcpy(weights.data(), bytes.data(), bytes.size());
  const size_t pairs = layer.depth * layer.shape[3], window = taps * taps;
  const std::vector<double> factors = squared(transform);
  std::vector<double> result(factors.size() / window * pairs, 0);
  for (auto [index, factor] : llvm::enumerate(factors))
    for (size_t pair = 0; pair < pairs; ++pair)
      result[index / window * pairs + pair] += factor * weights[index % window * pairs + pair];
  return result;
}

Value rewrite(Arrays &arrays, const Convolution &layer, int64_t side) {
  const Transforms transforms = transformsFor(side);
  const int64_t span = side + taps - 1, batch = layer.shape[0], rows = layer.shape[1] / side,
                columns = layer.shape[2] / side, outputs = layer.shape[3];
  const Scalar zero = arrays.number(arrays.getF32Type(), 0);
  // Two points, the batch, a square's row and column, a channel, and two more for each op's own
  // use.
  AffineExpr a, b, n, y, x, c, i, j;
  bindDims(arrays.getContext(), a, b, n, y, x, c, i, j);
  const Value inputs = arrays.contract(
      {weightsOf(arrays, squared(transforms.input), {span, span, span, span}), layer.input},
      {{a, b, i, j}, {n, y * side + i, x * side + j, c}, {a, b, n, y, x, c}},
      {span, span, batch, rows, columns, layer.depth}, zero, multiplyAdd);
  const Value products =
      arrays.contract({inputs, weightsOf(arrays, transformedFilter(layer, transforms.filter),
                                         {span, span, layer.depth, outputs})},
                      {{a, b, n, y, x, i}, {a, b, i, c}, {a, b, n, y, x, c}},
                      {span, span, batch, rows, columns, outputs}, zero, multiplyAdd);
  const Value results = arrays.contract(
      {weightsOf(arrays, squared(transforms.output), {side, side, span, span}), products},
      {{a, b, i, j}, {i, j, n, y, x, c}, {n, y, a, x, b, c}},
      {batch, rows, side, columns, side, outputs}, zero.like(layer.start.getValueAsDouble()),
      multiplyAdd);
  return arrays.reshape(results, layer.shape);
}

struct Winograd : impl::WinogradBase<Winograd> {
  using Base::Base;

  void runOnOperation() override {
    // Early layers have small filters and many pixels, so they gain the most for each byte.
    int64_t budget = int64_t{megabytes} * 1000000;
    if (machineOf(getOperation()).vectorBits == 0)
      return;
    getOperation().walk([&](GenericOp op) {
      const std::optional<Convolution> layer = asConvolution(op);
      const int64_t side = layer ? bestSide(*layer) : 0;
      if (!layer || side == 0)
        return;
      const int64_t growth =
          ((side + 2) * (side + 2) - taps * taps) * layer->depth * layer->shape[3] * 4;
      if (growth > budget)
        return;
      budget -= growth;
      Arrays arrays(op.getLoc(), op);
      op.getResult(0).replaceAllUsesWith(rewrite(arrays, *layer, side));
    });
    sweep(getOperation());
  }
};

} // namespace
} // namespace stepwell
