// Hashes of a snapshot's lines and ops that do not depend on how values are numbered.
#pragma once

#include "core/ir/Listing.h"

#include <cstdint>
#include <vector>

namespace stepwell {

struct Fingerprints {
  explicit Fingerprints(const proto::Snapshot &snapshot);

  Listing listing;
  /// By line: its text without indentation, comments, and the names of values and blocks.
  std::vector<uint64_t> lines;

  // By op, from the weakest to the strongest.
  std::vector<uint64_t> name;   ///< Its name, and the symbol that it defines.
  std::vector<uint64_t> origin; ///< That, and the layer that it came from.
  std::vector<uint64_t> local;  ///< How it prints.
  std::vector<uint64_t> placed; ///< How it prints, and its layer.
  std::vector<uint64_t> deep;   ///< That, where it is nested, and all that feeds it.
};

} // namespace stepwell
