// The C header of a bundle or a shared library.
#pragma once

#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace stepwell {

struct BundlePlan;

/// Valid as C and as C++, and beside the headers of other bundles, Glow's included. `entry` is a C
/// identifier.
std::string headerFor(const BundlePlan &plan, const std::string &entry,
                      const llvm::TargetMachine &machine, bool dynamicApi);

} // namespace stepwell
