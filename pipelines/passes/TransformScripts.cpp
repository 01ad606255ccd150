// Runs Stepwell's transform scripts, and erases the user's.
#include "core/protocol/TransformScripts.h"
#include "pipelines/passes/PassSupport.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace stepwell {

#define GEN_PASS_DEF_TRANSFORM
#define GEN_PASS_DEF_ERASESCHEDULE
#include "pipelines/passes/Passes.h.inc"

namespace {

/// MLIR decomposes softmax only on tensors.
void moveToTensors(linalg::SoftmaxOp op) {
  if (op.hasPureTensorSemantics())
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  const ShapedType buffer = op.getInputOperandType();
  const auto type = RankedTensorType::get(buffer.getShape(), buffer.getElementType());
  const Value input = builder.create<bufferization::ToTensorOp>(type, op.getInput(), true);
  const Value empty = builder.create<tensor::EmptyOp>(
      tensor::getMixedSizes(builder, op.getLoc(), input), type.getElementType());
  auto softmax = builder.create<linalg::SoftmaxOp>(type, input, empty, op.getDimension());
  builder.create<bufferization::MaterializeInDestinationOp>(softmax->getResult(0), op.getOutput())
      .setWritable(true);
  op.erase();
}

struct TransformPass : impl::TransformBase<TransformPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    const std::string text = transformLibrary(script);
    if (text.empty()) {
      module.emitError() << "there is no script '" << script << "'";
      return signalPassFailure();
    }
    if (script == softmaxScript)
      module.walk(moveToTensors);
    const OwningOpRef<ModuleOp> library = parseSourceString<ModuleOp>(text, &getContext());
    if (!library || failed(transform::applyTransformNamedSequence(
                        module, &library.get().getBody()->front(), *library, {})))
      signalPassFailure();
  }
};

struct EraseSchedulePass : impl::EraseScheduleBase<EraseSchedulePass> {
  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>([](Operation *op) {
      if (op->getName().getDialectNamespace() != "transform")
        return WalkResult::advance();
      op->erase();
      return WalkResult::skip();
    });
    getOperation().walk([&](ModuleOp module) {
      if (module->removeAttr(transform::TransformDialect::kWithNamedSequenceAttrName) &&
          module != getOperation() && module.getBody()->empty())
        module.erase();
    });
  }
};

} // namespace
} // namespace stepwell
