// How closely an output agrees with its reference.
#pragma once

#include "core/evaluate/Arrays.h"
#include "core/protocol/Validation.pb.h"

namespace stepwell {

/// An element may be off by `absolute` plus `relative` times its reference's magnitude. A sum that
/// nearly cancels keeps the error of its terms, so a magnitude counts as at least the output's
/// typical one.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// Equal infinities agree, as do two NaNs. The arrays' types may differ.
proto::Agreement compareArrays(const proto::Array &output, const proto::Array &reference,
                               Tolerance tolerance);

struct Mismatches {
  size_t count = 0;
  std::vector<proto::Element> first; ///< A few.
};

/// The elements that are beyond their bounds, or whose NaN or infinity the other side lacks. The
/// shapes must be the same.
Mismatches findMismatches(const proto::Array &output, const proto::Array &reference,
                          Tolerance tolerance);

/// "[0, 5] is 10.3, not 0.3".
std::string describeElement(const proto::Element &element);

struct ErrorPoint {
  double reference = 0;
  double error = 0;
  double allowed = 0;
};

/// For a plot: of each run of neighbouring elements the worst, and at most `most` in all.
std::vector<ErrorPoint> sampleErrors(const proto::Array &output, const proto::Array &reference,
                                     Tolerance tolerance, size_t most);

} // namespace stepwell
