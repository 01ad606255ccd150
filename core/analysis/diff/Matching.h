// Finds which op of one snapshot is which op of another.
#pragma once

#include "core/analysis/diff/Fingerprints.h"

#include <cstdint>
#include <vector>

namespace stepwell {

/// For each op of `after`, the op of `before` that it continues, or noIndex. One to one, between
/// ops of the same name, and not always in order: an op that moved is still itself.
std::vector<uint32_t> matchOps(const Fingerprints &before, const Fingerprints &after);

/// The positions of a longest increasing run within `values`, skipping every noIndex.
std::vector<uint32_t> longestIncreasing(const std::vector<uint32_t> &values);

} // namespace stepwell
