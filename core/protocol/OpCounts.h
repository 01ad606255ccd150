// Lists a model's ops by how often they occur.
#pragma once

#include "core/protocol/Model.pb.h"

#include <algorithm>

namespace stepwell {

/// `counts` holds pairs of a name and a count. Equal counts keep their order.
template <typename Range> void addOpCounts(const Range &counts, proto::ModelInfo &info) {
  for (const auto &[op, count] : counts) {
    proto::OpCount &row = *info.add_ops();
    row.set_op(op);
    row.set_count(count);
  }
  std::ranges::stable_sort(*info.mutable_ops(), std::greater(), &proto::OpCount::count);
}

} // namespace stepwell
