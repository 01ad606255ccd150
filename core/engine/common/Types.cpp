// Takes MLIR's types apart for the protocol.
#include "core/engine/common/Types.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace mlir;

namespace stepwell {

DescribedType describeType(Type type) {
  proto::Type row;
  row.set_kind(isa<RankedTensorType, UnrankedTensorType>(type) ? proto::Type::TENSOR
               : isa<MemRefType, UnrankedMemRefType>(type)     ? proto::Type::MEMREF
               : isa<VectorType>(type)                         ? proto::Type::VECTOR
                                                               : proto::Type::OTHER);
  if (row.kind() == proto::Type::OTHER)
    return {row, type};
  const auto shaped = cast<ShapedType>(type);
  row.set_unranked(!shaped.hasRank());
  if (shaped.hasRank())
    for (const int64_t size : shaped.getShape())
      row.add_shape(ShapedType::isDynamic(size) ? -1 : size);
  return {row, shaped.getElementType()};
}

} // namespace stepwell
