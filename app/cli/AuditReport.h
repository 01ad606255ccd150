// The metadata audit, as `stepwell inspect` prints it.
#pragma once

#include "core/protocol/Audit.pb.h"
#include "core/workspace/Audit.h"

#include <iosfwd>

namespace stepwell {

proto::MetadataReport reportAudit(const std::vector<StepAudit> &audits);
/// A row for each step that changed a count, then the last step's gaps, grouped by verdict.
void printAudit(std::ostream &stream, const std::vector<StepAudit> &audits);

} // namespace stepwell
