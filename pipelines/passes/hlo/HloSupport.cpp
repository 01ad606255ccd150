// What the lowerings of mhlo ops share.
#include "pipelines/passes/hlo/HloSupport.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

namespace stepwell {
namespace {

struct ReasonReporter : RewriterBase::Listener {
  void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> reason) override {
    InFlightDiagnostic warning = emitWarning(location, "not lowered: ");
    reason(*warning.getUnderlyingDiagnostic());
  }
};

class LoweringPattern : public RewritePattern {
public:
  LoweringPattern(MLIRContext *context, StringRef opName, Lowering lowering)
      : RewritePattern(opName, /*benefit=*/1, context), lowering(lowering) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    return lowering(op, rewriter);
  }

private:
  Lowering lowering;
};

} // namespace

void applyLowerings(Operation *root, RewritePatternSet patterns) {
  ReasonReporter reporter;
  walkAndApplyPatterns(root, std::move(patterns), &reporter);
}

void addLowering(RewritePatternSet &patterns, StringRef opName, Lowering lowering) {
  patterns.addWithLabel<LoweringPattern>({opName}, patterns.getContext(), opName, lowering);
}

bool hasSignature(Region &region, TypeRange arguments, TypeRange results) {
  if (!region.hasOneBlock() || region.front().empty())
    return false;
  Operation &last = region.front().back();
  return last.getName().getStringRef() == "mhlo.return" &&
         llvm::equal(region.getArgumentTypes(), arguments) &&
         llvm::equal(last.getOperandTypes(), results);
}

bool allStaticTensors(TypeRange types) {
  return llvm::all_of(types, [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape();
  });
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
