// Portable artifacts: StableHLO programs in VHLO.
#include "core/engine/common/Vhlo.h"

#include "core/base/MlirWords.h"
#include "core/engine/common/Diagnostics.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

#include <format>

using namespace mlir;

namespace stepwell {
namespace {

/// The version of the StableHLO in libtensorflow_cc, without its patch number.
constexpr std::string_view newestReadable = "1.9";

} // namespace

OwningOpRef<ModuleOp> stablehloCopyOf(ModuleOp module) {
  if (llvm::none_of(module.getOps(),
                    [](Operation &op) { return op.getName().getDialectNamespace() == "vhlo"; }))
    return nullptr;
  // The steps that convert it for good will say what is wrong.
  const DiagnosticCollector silence(*module.getContext());
  PassManager manager(module.getContext(), ModuleOp::getOperationName());
  OwningOpRef<ModuleOp> copy = module.clone();
  if (failed(parsePassPipeline("stablehlo-deserialize", manager, llvm::nulls())) ||
      failed(manager.run(*copy)))
    return nullptr;
  return copy;
}

std::string adviceOnArtifact(StringRef bytes) {
  // The magic number and one byte of version come before the producer's name.
  StringRef producer = bytes.substr(5, 40).split('\0').first;
  if (!isMlirBytecode(bytes) || !producer.consume_front("StableHLO_v"))
    return "";
  return std::format("\nIt is a portable artifact for StableHLO {0}, and Stepwell reads those up "
                     "to {1}. If it is newer, serialize it for {1}.0, or export it as text, in JAX "
                     "with Exported.mlir_module().",
                     producer.str(), newestReadable);
}

} // namespace stepwell
