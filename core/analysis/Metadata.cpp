// Which ops of a snapshot can be traced to the user's model, and by what.
#include "core/analysis/Metadata.h"

#include "core/ir/Ops.h"

namespace stepwell {

bool isHlo(const proto::Snapshot &snapshot) {
  return opCount(snapshot) > 0 && opName(snapshot, 0) == "hlo.module";
}

std::span<const MetadataField> fieldsOf(const proto::Snapshot &snapshot) {
  static constexpr std::array all{MetadataField::OpType, MetadataField::OpName,
                                  MetadataField::Source};
  return std::span(all).subspan(isHlo(snapshot) ? 0 : 1);
}

std::string_view fieldName(const proto::Snapshot &snapshot, MetadataField field) {
  if (field == MetadataField::OpName)
    return isHlo(snapshot) ? "op_name" : "layer name";
  return field == MetadataField::OpType ? "op_type" : "source line";
}

MetadataRole metadataRole(const proto::Snapshot &snapshot, uint32_t op) {
  const proto::Op &row = opAt(snapshot, op);
  if (row.parent() <= 0 || row.terminator())
    return MetadataRole::Structure;
  const std::string &name = opName(snapshot, op);
  const bool apart = isHlo(snapshot) ? name == "hlo.parameter" || name == "hlo.tuple" ||
                                           name == "hlo.get-tuple-element"
                                     : row.constant();
  return apart ? MetadataRole::Apart : MetadataRole::Counted;
}

std::string opLabel(const proto::Snapshot &snapshot, uint32_t op) {
  const proto::Op &row = opAt(snapshot, op);
  return row.label() != 0
             ? "%" + stringAt(snapshot, row.label())
             : opName(snapshot, op) + " at line " + std::to_string(row.first_line() + 1);
}

bool hasField(const proto::Op &op, MetadataField field) {
  if (field == MetadataField::OpType)
    return op.op_type() != 0;
  return (field == MetadataField::OpName ? op.layer() : op.source()) != 0;
}

bool lacksField(const proto::Snapshot &snapshot, uint32_t op, MetadataField field) {
  return !hasField(opAt(snapshot, op), field) &&
         metadataRole(snapshot, op) == MetadataRole::Counted;
}

} // namespace stepwell
