// A fast hash of bytes that is the same in every engine.
#pragma once

#include "core/base/Hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace stepwell {

inline uint64_t hashBytes(std::string_view bytes, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// Folds a number into a hash, so that the order of the numbers counts.
inline void mixInto(uint64_t &hash, uint64_t number) { hash = mixHash(hash, number); }

} // namespace stepwell
