// Converts between StableHLO and XLA's own HLO, with XLA's converters.
#include "core/engine/common/Diagnostics.h"
#include "core/engine/common/Flavor.h"
#include "core/engine/tensorflow/TfOps.h"
#include "core/engine/xla/Elided.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "xla/service/hlo.pb.h"

#include <absl/status/statusor.h>

using namespace mlir;

// Their header draws in all of XLA's.
// NOLINTBEGIN(readability-identifier-naming)
namespace xla {
absl::StatusOr<OwningOpRef<ModuleOp>> ConvertHloToStablehlo(MLIRContext &, const HloModuleProto *);
absl::Status ConvertStablehloToHloProto(ModuleOp, HloProto *);
} // namespace xla
// NOLINTEND(readability-identifier-naming)

namespace stepwell::flavor {

static Error refusal(std::string_view what, const absl::Status &status,
                     const DiagnosticCollector &collector) {
  return {std::format("XLA cannot convert this module to {}: {}", what,
                      collector.all().empty() ? status.message() : collector.firstError())};
}

/// Gives constants that the file left out the form that MLIR's own printer gives them.
static void markElidedConstants(ModuleOp module) {
  module.walk([](Operation *op) {
    const auto target = op->getAttrOfType<StringAttr>("call_target_name");
    if (!target || !target.getValue().starts_with(elidedTargetPrefix))
      return;
    auto &handle = DenseResourceElementsHandle::getManagerInterface(op->getContext());
    auto *entry = handle.getBlobManager().lookup("__elided__");
    const auto blob = entry ? DenseResourceElementsHandle(
                                  entry, op->getContext()->getLoadedDialect<BuiltinDialect>())
                            : handle.insert("__elided__");
    OperationState state(op->getLoc(), "stablehlo.constant");
    state.addTypes(op->getResultTypes());
    state.addAttribute("value", DenseResourceElementsAttr::get(
                                    cast<ShapedType>(op->getResult(0).getType()), blob));
    op->getResult(0).replaceAllUsesWith(OpBuilder(op).create(state)->getResult(0));
    op->erase();
  });
}

/// The other way: the converter has no form for a constant without data.
static void hideElidedConstants(ModuleOp module) {
  int count = 0;
  module.walk([&](Operation *op) {
    const auto value = op->getAttrOfType<DenseResourceElementsAttr>("value");
    if (!value || value.getRawHandle().getBlob() || op->getNumResults() != 1)
      return;
    OpBuilder builder(op);
    const std::string target = std::format("{}{}", elidedTargetPrefix, count++);
    op->replaceAllUsesWith(
        createOp(builder, op->getLoc(), "mhlo.custom_call", {}, op->getResultTypes(),
                 builder.getNamedAttr("call_target_name", builder.getStringAttr(target))));
    op->erase();
  });
}

Result<std::string> toHlo(ModuleOp module) {
  const OwningOpRef<ModuleOp> copy(module.clone());
  hideElidedConstants(*copy);
  const DiagnosticCollector collector(*module.getContext());
  xla::HloProto hlo;
  if (const absl::Status done = xla::ConvertStablehloToHloProto(*copy, &hlo); !done.ok())
    return refusal("HLO", done, collector);
  return hlo.hlo_module().SerializeAsString();
}

Result<OwningOpRef<ModuleOp>> fromHlo(const std::string &hlo, MLIRContext &context) {
  xla::HloModuleProto proto;
  if (!proto.ParseFromString(hlo))
    return Error{"The HLO module is larger than the 2 GB that protobuf can hold."};
  const DiagnosticCollector collector(context);
  auto module = xla::ConvertHloToStablehlo(context, &proto);
  if (!module.ok())
    return refusal("StableHLO", module.status(), collector);
  markElidedConstants(**module);
  return std::move(*module);
}

} // namespace stepwell::flavor
