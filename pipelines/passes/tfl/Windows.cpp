// TFLite's pooling and resizing.
#include "pipelines/passes/arrays/Layers.h"
#include "pipelines/passes/tfl/Operator.h"

#include <cmath>

using namespace mlir;

namespace stepwell::tfl {
namespace {

FailureOr<Values> pooling(Operator &op, bool average) {
  Arrays &arrays = op.arrays;
  TRY(op.requireRank(0, 4));
  SmallVector<Slide> slides{{.size = op.integer("filter_height"), .stride = op.integer("stride_h")},
                            {.size = op.integer("filter_width"), .stride = op.integer("stride_w")}};
  for (auto [slide, size] : llvm::zip(slides, op.shape(0).drop_front())) {
    TRY(op.require(slide.size > 0 && slide.stride > 0,
                   "its window and its strides must be positive"));
    if (op.text("padding") == "SAME")
      slide.padSame(size);
  }
  // The kernels pool the stored numbers, zero point and all.
  const Encoding out = op.output();
  TRY(op.require(out.quantized() || !out.storage.isInteger(), "its integers have no scale"));
  Value input = op.stored(0);
  if (out.quantized())
    input =
        arrays.map(input, [&](Scalars x) { return x[0].to(arrays.getI32Type(), out.isUnsigned); });
  const Scalar start = average ? arrays.number(elementOf(input), 0)
                               : Scalar::extreme(arrays, elementOf(input), false);
  const Value pooled =
      pool(arrays, input, slides, start,
           {start, [&](Scalars x) { return average ? x[0] + x[1] : max(x[0], x[1]); }});
  return Values{arrays.map({pooled, windowCounts(arrays, op.shape(0), slides)}, [&](Scalars x) {
    if (!out.quantized())
      return activate(average ? x[0] / x[1].to(x[0].type()) : x[0], op.activation());
    const Scalar half = x[1] / 2;
    const Scalar result = average ? select(x[0] > 0, x[0] + half, x[0] - half) / x[1] : x[0];
    return out.finish(result - out.zeroPoint(), op.activation());
  })};
}

/// The height and the width of a resized image.
FailureOr<Sizes> newSizeOf(const Operator &op) {
  TRY(op.requireRank(0, 4));
  TRY(op.require(countOf(op.shape(0)) > 0, "its input is empty"));
  const Sizes size = TRY(op.integers(1));
  TRY(op.require(size.size() == 2 && size[0] > 0 && size[1] > 0, "it needs two positive sizes"));
  return size;
}

float stepOf(const Operator &op, int64_t from, int64_t to) {
  const int64_t corner = op.flag("align_corners") && to > 1 ? 1 : 0;
  return static_cast<float>(from - corner) / static_cast<float>(to - corner);
}

FailureOr<Values> resizeNearest(Operator &op) {
  Arrays &arrays = op.arrays;
  const Sizes size = TRY(newSizeOf(op));
  auto sources = [&](int64_t from, int64_t to) {
    std::vector<int32_t> positions;
    for (int64_t i = 0; i < to; ++i) {
      const float at = (static_cast<float>(i) + (op.flag("half_pixel_centers") ? 0.5F : 0)) *
                       stepOf(op, from, to);
      positions.push_back(static_cast<int32_t>(std::clamp<int64_t>(
          static_cast<int64_t>(op.flag("align_corners") ? std::round(at) : std::floor(at)), 0,
          from - 1)));
    }
    return arrays.table(positions);
  };
  const SizesRef shape = op.shape(0);
  const Value input = op.stored(0), rows = sources(shape[1], size[0]),
              columns = sources(shape[2], size[1]);
  return Values{arrays.generate({shape[0], size[0], size[1], shape[3]}, [&](Scalars i) {
    return arrays.at(input, {i[0], arrays.at(rows, i[1]), arrays.at(columns, i[2]), i[3]});
  })};
}

/// For each position along an axis, its two neighbours and how far it is past the first.
struct Neighbours {
  Value lower, upper, fraction;
};

/// The signed kernels work in steps of 1/1024.
constexpr int64_t unit = 1024;

Neighbours neighboursOf(Operator &op, int64_t from, int64_t to, bool fixedPoint) {
  const bool centres = op.flag("half_pixel_centers");
  const int64_t corner = op.flag("align_corners") && to > 1 ? 1 : 0;
  const int64_t fixedStep = (unit * (from - corner) + (to - corner) / 2) / (to - corner);
  std::vector<int32_t> lower, upper, fixed;
  std::vector<float> fractions;
  for (int64_t i = 0; i < to; ++i) {
    const float half = centres ? 0.5F : 0;
    const int64_t fixedAt = i * fixedStep + (centres ? fixedStep / 2 - unit / 2 : 0);
    const float at = fixedPoint ? static_cast<float>(fixedAt) / unit
                                : (static_cast<float>(i) + half) * stepOf(op, from, to) - half;
    auto within = [&](float position) {
      return static_cast<int32_t>(std::clamp<float>(position, 0, static_cast<float>(from - 1)));
    };
    lower.push_back(within(std::floor(at)));
    upper.push_back(within(std::ceil(at)));
    fractions.push_back(at - static_cast<float>(lower.back()));
    fixed.push_back(static_cast<int32_t>(fixedAt - unit * lower.back()));
  }
  return {op.arrays.table(lower), op.arrays.table(upper),
          fixedPoint ? op.arrays.table(fixed) : op.arrays.table(fractions)};
}

FailureOr<Values> resizeBilinear(Operator &op) {
  Arrays &arrays = op.arrays;
  const Encoding encoding = op.encoding(0);
  const bool integer = isa<IntegerType>(encoding.storage),
             fixedPoint = integer && !encoding.isUnsigned;
  const Sizes size = TRY(newSizeOf(op));
  const SizesRef shape = op.shape(0);
  const Value input = op.stored(0);
  const Neighbours rows = neighboursOf(op, shape[1], size[0], fixedPoint);
  const Neighbours columns = neighboursOf(op, shape[2], size[1], fixedPoint);
  const Type type = fixedPoint ? Type(arrays.getI64Type()) : arrays.getF32Type();
  return Values{arrays.generate({shape[0], size[0], size[1], shape[3]}, [&](Scalars i) {
    auto corner = [&](Value row, Value column) {
      return arrays.at(input, {i[0], arrays.at(row, i[1]), arrays.at(column, i[2]), i[3]})
          .to(type, encoding.isUnsigned);
    };
    const Scalar down = arrays.at(rows.fraction, i[1]).to(type),
                 right = arrays.at(columns.fraction, i[2]).to(type);
    const Scalar one = down.like(fixedPoint ? unit : 1), up = one - down, left = one - right;
    const Scalar sum = corner(rows.lower, columns.lower) * up * left +
                       corner(rows.upper, columns.lower) * down * left +
                       corner(rows.lower, columns.upper) * up * right +
                       corner(rows.upper, columns.upper) * down * right;
    if (fixedPoint)
      return (select(sum > 0, sum + unit * unit / 2, sum - unit * unit / 2) / (unit * unit))
          .to(encoding.storage);
    return (integer ? (sum + 0.5).toInt(32) : sum).to(encoding.storage);
  })};
}

} // namespace

void addWindowLayers(Lowerings &table) {
  const KnownAttributes window{"filter_height", "filter_width", "fused_activation_function",
                               "padding",       "stride_h",     "stride_w"};
  table["average_pool_2d"] = {[](Operator &op) { return pooling(op, true); }, window};
  table["max_pool_2d"] = {[](Operator &op) { return pooling(op, false); }, window};
  const KnownAttributes coordinates{"align_corners", "half_pixel_centers"};
  table["resize_nearest_neighbor"] = {resizeNearest, coordinates};
  table["resize_bilinear"] = {resizeBilinear, coordinates};
}

} // namespace stepwell::tfl
