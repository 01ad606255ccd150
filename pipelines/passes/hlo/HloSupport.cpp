// What the lowerings of mhlo ops share.
#include "pipelines/passes/hlo/HloSupport.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace stepwell {

PatternRow declaring(KnownAttributes attributes, PatternRow row) {
  // XLA's importer records the layout of a result in this one, which cannot change its values.
  attributes.emplace_back("xla_shape");
  return {row.op, [=](Operation *op, PatternRewriter &rewriter) {
            const std::optional<std::string> why = unknownAttributeOf(op, attributes);
            return why ? rewriter.notifyMatchFailure(op, *why) : row.rewrite(op, rewriter);
          }};
}

bool hasSignature(Region &region, TypeRange arguments, TypeRange results) {
  if (!region.hasOneBlock() || region.front().empty())
    return false;
  Operation &last = region.front().back();
  return last.getName().getStringRef() == "mhlo.return" &&
         llvm::equal(region.getArgumentTypes(), arguments) &&
         llvm::equal(last.getOperandTypes(), results);
}

Type scalarTensorOf(Value tensor) { return RankedTensorType::get({}, elementOf(tensor)); }

SmallVector<Value> callOnScalars(Arrays &builder, Region &region, ValueRange scalars) {
  IRMapping mapping;
  for (auto [argument, scalar] : llvm::zip_equal(region.getArguments(), scalars)) {
    Value tensor = builder.create<tensor::FromElementsOp>(withoutSign(argument.getType()), scalar);
    mapping.map(argument, castTo(builder, tensor, argument.getType()));
  }
  Block &block = region.front();
  for (Operation &op : llvm::drop_end(block))
    builder.clone(op, mapping);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value result) -> Value {
    Value tensor = castToSignless(builder, mapping.lookupOrDefault(result));
    return builder.create<tensor::ExtractOp>(tensor, ValueRange{});
  });
}

} // namespace stepwell
