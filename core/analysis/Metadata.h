// Which ops of a snapshot can be traced to the user's model, and by what.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <array>
#include <span>
#include <string_view>

namespace stepwell {

/// An MLIR location has the last two, as a layer's name and a line.
enum class MetadataField : uint8_t { OpType, OpName, Source };
inline constexpr size_t metadataFieldCount = 3;
template <typename Item> struct ByField : std::array<Item, metadataFieldCount> {
  Item &of(MetadataField field) { return (*this)[static_cast<size_t>(field)]; }
  const Item &of(MetadataField field) const { return (*this)[static_cast<size_t>(field)]; }
};

bool isHlo(const proto::Snapshot &snapshot);
/// The fields that its kind of IR has.
std::span<const MetadataField> fieldsOf(const proto::Snapshot &snapshot);
/// "op_type", "op_name" or "source line"; in MLIR, "layer name" for the second.
std::string_view fieldName(const proto::Snapshot &snapshot, MetadataField field);

enum class MetadataRole : uint8_t {
  Structure, ///< A module, a function or a terminator, which is not counted.
  Apart,     ///< Ordinarily has none: HLO's parameters and tuples, and MLIR's constants.
  Counted,
};
MetadataRole metadataRole(const proto::Snapshot &snapshot, uint32_t op);

/// An HLO instruction's name, or else the op's and its line.
std::string opLabel(const proto::Snapshot &snapshot, uint32_t op);

bool hasField(const proto::Op &op, MetadataField field);
/// Whether the op is counted, and lacks the field.
bool lacksField(const proto::Snapshot &snapshot, uint32_t op, MetadataField field);

} // namespace stepwell
