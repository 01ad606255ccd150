// Tables of the fixed-point functions that TFLite's integer kernels take from gemmlowp.
#pragma once

#include <cstdint>
#include <vector>

namespace stepwell::tfl {

/// Indexed by an int16 plus 32768. The argument has `integerBits` bits before the point, at most 6,
/// and the result none.
std::vector<int16_t> tanhTable(int integerBits);
/// The same, with 3 bits before the point.
std::vector<int16_t> logisticTable();

/// exp(-index * step) with 31 bits after the point, for the 256 distances from a row's greatest
/// byte.
std::vector<int32_t> softmaxTable(double step);

} // namespace stepwell::tfl
