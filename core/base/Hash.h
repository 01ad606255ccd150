// Combines hashes.
#pragma once

#include <cstdint>

namespace stepwell {

inline uint64_t mixHash(uint64_t seed, uint64_t value) {
  const uint64_t mixed = (seed ^ (value + 0x9e3779b97f4a7c15ULL)) * 0xff51afd7ed558ccdULL;
  return mixed ^ (mixed >> 29U) ^ (seed << 7U);
}

} // namespace stepwell
