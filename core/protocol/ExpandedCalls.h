// The targets of the custom calls that our passes remove, or write as ordinary ops. The passes go
// by these lists, and so does the cause that names a missing one.
#pragma once

#include <array>

namespace stepwell::expanded {

/// stepwell-drop-sharding. These return their operands, or nothing.
inline constexpr std::array shardingMarkers{"Sharding",
                                            "LayoutConstraint",
                                            "annotate_device_placement",
                                            "MoveToHost",
                                            "MoveToDevice",
                                            "xla.sdy.FuncResultSharding",
                                            "xla.sdy.ShardingGroup",
                                            "xla.sdy.PropagationBarrier"};

// stepwell-expand-custom-calls.
inline constexpr const char *topK = "TopK";
inline constexpr const char *approxTopK = "ApproxTopK";
inline constexpr std::array functions{"mhlo.acos", "mhlo.acosh", "mhlo.asin", "mhlo.asinh",
                                      "mhlo.atan", "mhlo.atanh", "mhlo.cosh", "mhlo.sinh"};

// stepwell-expand-lapack. These are patterns.
inline constexpr const char *lu = "lapack_[sd]getrf_ffi";
inline constexpr const char *cholesky = "lapack_[sdcz]potrf_ffi";
inline constexpr const char *triangularSolve = "lapack_[sdcz]trsm_ffi";

/// stepwell-expand-with-xla.
inline constexpr std::array expandedByXla{"Qr", "Eigh", "ProductOfElementaryHouseholderReflectors"};

} // namespace stepwell::expanded
