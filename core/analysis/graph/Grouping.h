// Gathers ops into few enough groups to draw.
#pragma once

#include "core/ir/Ops.h"

#include <string>
#include <vector>

namespace stepwell {

struct OpGroup {
  std::string title;
  std::vector<uint32_t> ops;
};

/// Partitions the ops into at most `limit` groups, which must be 2 or more: one op each if that
/// fits, else by the model's layers, else as runs of neighbours.
std::vector<OpGroup> groupOps(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                              size_t limit);

/// Partitions the ops by the outermost scope that tells at least two layers apart, or by a deeper
/// one while a single group holds most of them. Empty if that gives nothing within the limit.
std::vector<OpGroup> groupByLayer(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                                  size_t limit);

} // namespace stepwell
