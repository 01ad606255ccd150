// The text of a snapshot as lines, and the op that each line belongs to.
#pragma once

#include "core/ir/Ops.h"

#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

/// Refers to the snapshot, which must outlive it.
class Listing {
public:
  explicit Listing(const proto::Snapshot &snapshot);

  const proto::Snapshot &snapshot() const { return *source; }
  uint32_t size() const { return owners.size(); }
  /// Without its line break.
  std::string_view line(uint32_t line) const {
    return std::string_view(source->text())
        .substr(starts[line], starts[line + 1] - starts[line] - 1);
  }
  /// The innermost op that prints the line; noIndex for a line outside the module, like an alias.
  uint32_t owner(uint32_t line) const { return owners[line]; }
  /// The op that a reader sees on the line: its owner, or the op that an island there wraps.
  uint32_t subject(uint32_t line) const;
  /// Where the line spells the op's name, or npos if it does not.
  size_t findName(uint32_t line, uint32_t op) const;
  /// "%3" or "%4#1". Empty for a block argument and for the result of an implicit op.
  std::string valueName(uint32_t value) const;

private:
  const proto::Snapshot *source;
  std::vector<size_t> starts;
  std::vector<uint32_t> owners;
};

} // namespace stepwell
