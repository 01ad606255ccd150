// How closely an output agrees with its reference.
#include "core/evaluate/Agreement.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <format>

namespace stepwell {
namespace {

/// Any of several equal largest elements of the reference will do.
double topOneShare(std::span<const Number> got, std::span<const Number> want, size_t width) {
  double agreeing = 0, rows = 0;
  for (size_t at = 0; at < got.size(); at += width, ++rows) {
    const auto row = got.subspan(at, width), wanted = want.subspan(at, width);
    if (wanted[std::ranges::max_element(row) - row.begin()] == std::ranges::max(wanted))
      ++agreeing;
  }
  return agreeing / rows;
}

/// The lower median of the magnitudes between zero and the largest. Leaving the largest out,
/// however often it occurs, keeps a mask value such as -1e9 from setting the scale.
Number typicalMagnitude(std::span<const Number> numbers) {
  std::vector<Number> sizes;
  for (const Number number : numbers)
    if (std::isfinite(number) && number != 0)
      sizes.push_back(std::abs(number));
  const Number largest = sizes.empty() ? 0 : std::ranges::max(sizes);
  std::erase(sizes, largest);
  if (sizes.empty())
    return std::min<Number>(largest, 1);
  const auto median = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::ranges::nth_element(sizes, median);
  return *median;
}

/// The error that each element may have.
class Bounds {
public:
  Bounds(const ElementType &type, std::span<const Number> want, Tolerance tolerance)
      : tolerance(tolerance), floor(typicalMagnitude(want)),
        underflow(tolerance.relative > 0 ? underflowOf(type) : 0) {}

  Number of(Number wanted) const {
    return tolerance.absolute +
           std::max(tolerance.relative * std::max(std::abs(wanted), floor), underflow);
  }

private:
  /// Runtimes flush subnormal numbers to zero, and those of f16 have few digits.
  static Number underflowOf(const ElementType &type) {
    if (type.whole())
      return 0;
    if (type.mlir == "f16")
      return 0x1p-24;
    return type.bytes == sizeof(double) ? DBL_MIN : FLT_MIN;
  }

  Tolerance tolerance;
  Number floor, underflow;
};

} // namespace

proto::Agreement compareArrays(const proto::Array &output, const proto::Array &reference,
                               Tolerance tolerance) {
  proto::Agreement agreement;
  if (!haveSameShape(output, reference)) {
    agreement.set_problem(std::format("It is {}, and the reference is {}.", describeArray(output),
                                      describeArray(reference)));
    return agreement;
  }
  const std::vector<Number> got = numbersOf(output), want = numbersOf(reference);
  const Bounds bounds(typeOf(output), want, tolerance);
  // Of two elements that are equally far beyond a bound of zero, the larger error is the worse.
  std::pair<Number, Number> worst(-1, 0);
  Number largest = 0, errorSquares = 0, gotSquares = 0, wantSquares = 0, dot = 0;
  const size_t parts = typeOf(output).parts();
  size_t finite = 0, clashes = 0, bothNan = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    if (!std::isfinite(got[i]) || !std::isfinite(want[i])) {
      const bool nans = std::isnan(got[i]) && std::isnan(want[i]);
      bothNan += nans ? 1 : 0;
      clashes += nans || got[i] == want[i] ? 0 : 1;
      continue;
    }
    const Number error = got[i] - want[i];
    ++finite;
    const Number size = std::abs(error), allowed = bounds.of(want[i]);
    largest = std::max(largest, size);
    agreement.set_mismatches(agreement.mismatches() + (size > allowed ? 1 : 0));
    if (const std::pair<Number, Number> share(size == 0 ? 0 : size / allowed, size);
        share > worst) {
      worst = share;
      agreement.set_worst_index(i / parts);
      agreement.set_worst_error(static_cast<double>(size));
      agreement.set_allowed_error(static_cast<double>(allowed));
    }
    errorSquares += error * error;
    gotSquares += got[i] * got[i];
    wantSquares += want[i] * want[i];
    dot += got[i] * want[i];
  }
  const Number norms = std::sqrt(gotSquares) * std::sqrt(wantSquares);
  const bool equal = errorSquares == 0;
  agreement.set_max_error(static_cast<double>(largest));
  agreement.set_rmse(equal ? 0 : static_cast<double>(std::sqrt(errorSquares / finite)));
  agreement.set_relative_l2(equal ? 0 : static_cast<double>(std::sqrt(errorSquares / wantSquares)));
  agreement.set_cosine(equal ? 1 : norms == 0 ? 0 : static_cast<double>(dot / norms));
  const size_t width = output.shape().empty() ? 0 : *output.shape().rbegin();
  if (width > 1 && finite == got.size() && finite > 0 && parts == 1)
    agreement.set_top1(topOneShare(got, want, width));
  if (clashes > 0)
    agreement.set_problem(
        std::format("In {} of {} elements, one side has a NaN or an infinity that the other lacks.",
                    clashes, got.size()));
  else if (bothNan > 0 && bothNan == got.size())
    agreement.set_problem("Both sides are all NaN, which shows nothing. Choose other inputs.");
  agreement.set_ok(agreement.problem().empty() && agreement.mismatches() == 0);
  return agreement;
}

Mismatches findMismatches(const proto::Array &output, const proto::Array &reference,
                          Tolerance tolerance) {
  constexpr size_t mostShown = 8;
  Mismatches mismatches;
  if (output.type() == reference.type() && output.data() == reference.data())
    return mismatches;
  const std::vector<Number> got = numbersOf(output), want = numbersOf(reference);
  const Bounds bounds(typeOf(output), want, tolerance);
  for (size_t i = 0; i < got.size(); ++i) {
    const bool agrees = std::isfinite(want[i]) ? std::abs(got[i] - want[i]) <= bounds.of(want[i])
                        : std::isnan(want[i])  ? std::isnan(got[i])
                                               : got[i] == want[i];
    if (agrees || ++mismatches.count > mostShown)
      continue;
    proto::Element &element = mismatches.first.emplace_back();
    element.set_value(static_cast<double>(got[i]));
    element.set_expected(static_cast<double>(want[i]));
    element.mutable_index()->Resize(output.shape_size(), 0);
    auto rest = static_cast<int64_t>(i / typeOf(output).parts());
    for (int axis = output.shape_size(); axis-- > 0; rest /= output.shape(axis))
      element.set_index(axis, rest % output.shape(axis));
  }
  return mismatches;
}

std::string describeElement(const proto::Element &element) {
  std::string index;
  for (const uint32_t position : element.index())
    index += (index.empty() ? "" : ", ") + std::to_string(position);
  return std::format("[{}] is {:.6g}, not {:.6g}", index, element.value(), element.expected());
}

std::vector<ErrorPoint> sampleErrors(const proto::Array &output, const proto::Array &reference,
                                     Tolerance tolerance, size_t most) {
  const std::vector<Number> got = numbersOf(output), want = numbersOf(reference);
  const Bounds bounds(typeOf(output), want, tolerance);
  auto severity = [](const ErrorPoint &point) {
    return std::pair(std::abs(point.error) > point.allowed, std::abs(point.error));
  };
  std::vector<ErrorPoint> points;
  size_t lastRun = SIZE_MAX;
  for (size_t i = 0; i < got.size() && got.size() == want.size(); ++i) {
    const ErrorPoint point{static_cast<double>(want[i]), static_cast<double>(got[i] - want[i]),
                           static_cast<double>(bounds.of(want[i]))};
    if (!std::isfinite(point.error))
      continue;
    if (const size_t run = i * most / got.size(); std::exchange(lastRun, run) != run)
      points.push_back(point);
    else if (severity(point) > severity(points.back()))
      points.back() = point;
  }
  return points;
}

} // namespace stepwell
