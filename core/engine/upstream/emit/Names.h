// The names that C sees, spelled as Glow spells them.
#pragma once

#include "core/base/CSpelling.h"
#include "core/base/Result.h"

#include <vector>

namespace stepwell {

struct BundlePlan;

/// The spelling of a bundle's name, if a C and C++ function can have it.
Result<std::string> entrySymbol(const std::string &name);
/// Refuses an entry's name that would clash in a shared library: as the file's name, or with the
/// runtime that is linked into it.
Status checkLibraryName(const std::string &entry);

/// An input, an output, or the initial value of state.
struct BundleSymbol {
  std::string name;
  int64_t offset = 0;
  int64_t elements = 0;
  bool isMutable = true; ///< Else it lies in the constant region.
};

/// No two have the same name, and none makes a macro that the header of `entry` has already.
std::vector<BundleSymbol> symbolsOf(const BundlePlan &plan, const std::string &entry);

} // namespace stepwell
