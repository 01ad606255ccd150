// Says what each TensorFlow op that the converter has left would need in a TFLite file.
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/tflite/Converter.h"
#include "pipelines/passes/shared/MessageCodes.h"

using namespace mlir;

namespace tflite::flex {
// NOLINTNEXTLINE(readability-identifier-naming): its header is not shipped.
bool IsAllowlistedFlexOp(const std::string &op);
} // namespace tflite::flex

namespace stepwell {

#define GEN_PASS_DEF_CHECKTFLITEOPS
#include "core/engine/tensorflow/passes/Passes.h.inc"

namespace {

struct CheckTfliteOpsPass : impl::CheckTfliteOpsBase<CheckTfliteOpsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() != "tf" || isExportedAsBuiltin(op))
        return;
      const bool hasFlexKernel =
          tflite::flex::IsAllowlistedFlexOp(op->getName().stripDialect().str());
      if (hasFlexKernel ? flex : custom)
        return;
      withCode(emitError(op->getLoc()),
               hasFlexKernel ? MessageCode::NeedsFlex : MessageCode::NeedsCustomKernel)
          << "'" << op->getName() << "' needs "
          << (hasFlexKernel ? "the Flex delegate" : "a custom kernel");
      signalPassFailure();
    });
    if (flex)
      module->setAttr(allowFlexAttribute, UnitAttr::get(&getContext()));
    if (custom)
      module->setAttr(allowCustomAttribute, UnitAttr::get(&getContext()));
  }

  static bool isExportedAsBuiltin(Operation *op) {
    return llvm::is_contained({"Const", "If", "While"}, op->getName().stripDialect());
  }
};

} // namespace
} // namespace stepwell
