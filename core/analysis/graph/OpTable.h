// What matters about each kind of op: its category, its operands' roles and its attributes.
#pragma once

#include "core/analysis/graph/Graph.h"

namespace stepwell {

struct OpEntry {
  /// Patterns for names, in lower case and without underscores or hyphens. All three lists are
  /// apart by spaces.
  std::string_view names;
  OpCategory category = OpCategory::Other;
  /// The roles of the operands, in order.
  std::string_view operands = {};
  /// Patterns for the attributes to show, in order. Without any, the op's short attributes show.
  std::string_view attributes = {};
};

/// The first row that matches, or else the default for any dialect.
const OpEntry &entryFor(std::string_view opName);

/// "filter", "rhs" or "operand 2".
std::string roleOf(const proto::Snapshot &snapshot, const OpEntry &entry, uint32_t op, int operand);

/// The attributes that matter and are not at their defaults.
std::vector<Caption::Row> attributeRows(const proto::Snapshot &snapshot, const OpEntry &entry,
                                        uint32_t op);

} // namespace stepwell
