// Gathers ops into few enough groups to draw.
#pragma once

#include "core/ir/Ops.h"

#include <string>
#include <vector>

namespace stepwell {

struct Granularity {
  /// A level with more nodes than this is grouped, which bounds the time of its layout.
  size_t nodeLimit = 600;
  /// A level with more nodes than this is grouped if it has layers.
  size_t layersAbove = SIZE_MAX;
};

struct OpGroup {
  std::string title;
  std::vector<uint32_t> ops;
};

/// Partitions the ops: by the model's layers if the granularity asks for that, else one op each if
/// that fits the limit, which must be 2 or more, else by layers or as runs of neighbours.
std::vector<OpGroup> groupOps(const proto::Snapshot &snapshot, const std::vector<uint32_t> &ops,
                              Granularity grain);

} // namespace stepwell
