// Where a name in the printed IR is defined and used, in any dialect.
#pragma once

#include "core/ir/Listing.h"
#include "core/ir/Tokens.h"

#include <optional>

namespace stepwell {

/// A stretch of one line.
struct Place {
  uint32_t line = 0;
  uint32_t start = 0;
  uint32_t length = 0;

  auto operator<=>(const Place &) const = default;
};

struct References {
  std::optional<Place> definition;
  /// In order.
  std::vector<Place> uses;
};

/// The values, blocks, symbols and aliases that a line names.
std::vector<Place> namesOn(const Listing &listing, uint32_t line);
/// Takes one of namesOn(). A like name in another function or region is another thing.
References referencesOf(const Listing &listing, const Place &name);

/// The ops that define functions, in order.
std::vector<uint32_t> functionsOf(const proto::Snapshot &snapshot);

} // namespace stepwell
