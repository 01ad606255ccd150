// Writes the image of a bundle's constant region.
#pragma once

#include "core/base/Result.h"

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace stepwell {

struct BundlePlan;

/// Writes exactly `plan.constantSize` bytes. Fails if a weight's data is missing.
Status writeWeights(const BundlePlan &plan, llvm::raw_ostream &out);

/// The bytes of the file at `path` as the elements of a C array: "0X3F,".
Status writeAsCArray(const std::string &path, llvm::raw_ostream &out);

} // namespace stepwell
