// Takes MLIR's types apart for the protocol.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include "mlir/IR/Types.h"

namespace stepwell {

struct DescribedType {
  proto::Type row; ///< Without its text and its element, which only a snapshot can number.
  mlir::Type element;
};

DescribedType describeType(mlir::Type type);

} // namespace stepwell
