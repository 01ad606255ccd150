// ONNX's Resize and Upsample, one axis at a time. Which elements each position takes, and with
// what weights, is worked out here and kept in tables. Coordinates are f32, as in the runtimes:
// their rounding decides which pixel is the nearest.
#include "pipelines/passes/onnx/LateShapes.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

struct Stretch {
  int64_t axis, from, to;
  float scale;
};

/// Upsample, and Resize as it first was.
bool isEarly(const Node &node) { return node.opset() < 11; }

void keepAspectRatio(const Node &node, MutableArrayRef<Stretch> stretches) {
  const StringRef policy =
      node.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch" || stretches.empty())
    return;
  const auto [least, most] = std::ranges::minmax(stretches, {}, &Stretch::scale);
  for (Stretch &stretch : stretches) {
    stretch.scale = policy == "not_larger" ? least.scale : most.scale;
    stretch.to = std::llround(stretch.scale * static_cast<float>(stretch.from));
  }
}

FailureOr<SmallVector<Stretch>> stretchesOf(Node &node) {
  const Sizes axes =
      TRY(node.axes(node.integers("axes", llvm::to_vector(llvm::seq(node.rank(0)))), node.rank(0)));
  const bool sized = node.has(3) && countOf(node.shape(3)) > 0;
  SmallVector<double> numbers;
  if (auto scales = node.op->getAttrOfType<DenseF32ArrayAttr>("scales")) {
    llvm::append_range(numbers, scales.asArrayRef());
  } else if (sized && !node.isConstant(3) &&
             node.text("keep_aspect_ratio_policy", "stretch") == "stretch") {
    TRY(declaredShape(node, 3, [&](SizesRef declared) -> FailureOr<Scalar> {
      Sizes sizes;
      for (int64_t axis : axes)
        sizes.push_back(declared[TRY(node.axis(axis, std::ssize(declared)))]);
      numbers.assign(sizes.begin(), sizes.end());
      return areEqual(node, TRY(entriesOf(node, 3)), sizes);
    }));
  } else {
    numbers = TRY(node.floats(sized ? 3 : isEarly(node) ? 1 : 2));
  }
  TRY(node.require(numbers.size() == axes.size(), "it needs a scale or a size for each axis"));
  SmallVector<Stretch> stretches;
  for (auto [axis, number] : llvm::zip(axes, numbers)) {
    const auto from = static_cast<float>(node.shape(0)[axis]), given = static_cast<float>(number);
    const float to = sized ? given : from * given;
    TRY(node.require(from > 0 && to >= 1 && to < 1e7,
                     "an axis is or becomes empty, or is too long"));
    stretches.push_back(
        {axis, node.shape(0)[axis], static_cast<int64_t>(to), sized ? to / from : given});
  }
  if (sized)
    keepAspectRatio(node, stretches);
  return stretches;
}

StringRef coordinatesOf(const Node &node) {
  return isEarly(node) ? "asymmetric"
                       : node.choice("coordinate_transformation_mode",
                                     {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                      "align_corners", "asymmetric", "tf_half_pixel_for_nn"});
}

/// Where in the input a position of the result lies.
float sourceOf(const Node &node, const Stretch &stretch, int64_t position) {
  const StringRef mode = coordinatesOf(node);
  const auto x = static_cast<float>(position), from = static_cast<float>(stretch.from),
             to = static_cast<float>(stretch.to);
  if (mode == "asymmetric")
    return x / stretch.scale;
  if (mode == "tf_half_pixel_for_nn")
    return (x + 0.5F) / stretch.scale;
  if (stretch.to == 1 && (mode == "align_corners" || mode == "pytorch_half_pixel"))
    return 0;
  if (mode == "align_corners")
    return x * (from - 1) / (to - 1);
  if (mode != "half_pixel_symmetric")
    return (x + 0.5F) / stretch.scale - 0.5F;
  // ONNX Runtime takes this one sum in f64.
  const float offset = from / 2 * (1 - to / (stretch.scale * from));
  return static_cast<float>(offset + (x + 0.5) / stretch.scale - 0.5);
}

double nearest(const Node &node, const Stretch &stretch, double source) {
  const StringRef mode =
      isEarly(node) ? (stretch.scale < 1 ? "ceil" : "floor")
                    : node.choice("nearest_mode",
                                  {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  if (mode == "round_prefer_floor")
    return std::ceil(source - 0.5);
  if (mode == "round_prefer_ceil")
    return std::floor(source + 0.5);
  return mode == "floor" ? std::floor(source) : std::ceil(source);
}

double cubicWeight(double distance, double a) {
  if (distance <= 1)
    return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/// For each position of the result, `count` positions of the input and their weights.
struct Taps {
  Taps(const Node &node, const Stretch &stretch, StringRef mode) {
    const double squeeze = node.flag("antialias") ? std::min(stretch.scale, 1.0F) : 1;
    const auto reach = static_cast<int64_t>(std::ceil((mode == "cubic" ? 2 : 1) / squeeze));
    count = mode == "nearest" ? 1 : 2 * reach;
    for (int64_t position = 0; position < stretch.to; ++position) {
      const double source = sourceOf(node, stretch, position);
      const double first = mode == "nearest" ? nearest(node, stretch, source)
                                             : std::floor(source) - static_cast<double>(reach - 1);
      double total = 0;
      for (int64_t tap = 0; tap < count; ++tap) {
        const double at = first + static_cast<double>(tap);
        const double inside = std::clamp(at, 0.0, static_cast<double>(stretch.from - 1));
        const double distance = std::abs(at - source) * squeeze;
        double weight = mode == "cubic" ? cubicWeight(distance, node.number("cubic_coeff_a", -0.75))
                                        : std::max(1 - distance, 0.0);
        weight = at != inside && node.flag("exclude_outside") ? 0 : weight;
        positions.push_back(static_cast<int32_t>(inside));
        weights.push_back(weight);
        total += weight;
      }
      for (double &weight : MutableArrayRef(weights).take_back(count))
        weight /= total;
    }
  }

  int64_t count;
  std::vector<int32_t> positions;
  std::vector<double> weights;
};

Value resizeAxis(Node &node, Value input, const Stretch &stretch, StringRef mode) {
  Arrays &arrays = node.arrays;
  const Taps taps(node, stretch, mode);
  const Value positions = arrays.table(taps.positions);
  const Value weights = arrays.constant(
      DenseElementsAttr::get(RankedTensorType::get(std::ssize(taps.weights), arrays.getF64Type()),
                             ArrayRef(taps.weights)));
  Sizes shape(shapeOf(input));
  shape[stretch.axis] = stretch.to;
  return arrays.generate(shape, [&](Scalars index) {
    std::optional<Scalar> sum;
    for (int64_t tap = 0; tap < taps.count; ++tap) {
      const Scalar entry = index[stretch.axis] * taps.count + tap;
      Indices from(index);
      from[stretch.axis] = arrays.at(positions, entry);
      Scalar term = arrays.at(input, from);
      if (mode != "nearest")
        term = term * arrays.at(weights, entry).to(term.type());
      sum = sum ? *sum + term : term;
    }
    return *sum;
  });
}

FailureOr<Values> resize(Node &node) {
  const StringRef mode = node.choice("mode", {"nearest", "linear", "bilinear", "cubic"});
  // An axis of scale 1 is left alone, which would be wrong for coordinates that crop.
  coordinatesOf(node);
  Value result = mode == "nearest" ? node.stored(0) : node.reals(0);
  const auto stretches = TRY(stretchesOf(node));
  // ONNX Runtime copies a tensor whose shape stays, whatever the scales.
  const bool resized =
      llvm::any_of(stretches, [](const Stretch &stretch) { return stretch.to != stretch.from; });
  for (const Stretch &stretch : stretches)
    if (resized && stretch.scale != 1)
      result = resizeAxis(node, result, stretch, mode);
  return Values{node.narrowed(result)};
}

} // namespace

void addResizing(Lowerings &table) {
  table["Upsample"] = {resize, {"mode", "scales"}};
  // Only coordinates that crop, which are refused, use the extrapolation_value.
  table["Resize"] = {resize,
                     {"antialias", "axes", "coordinate_transformation_mode", "cubic_coeff_a",
                      "exclude_outside", "extrapolation_value", "keep_aspect_ratio_policy", "mode",
                      "nearest_mode"}};
}

} // namespace stepwell::onnx
