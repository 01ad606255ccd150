// The tensorflow engine: the importers, dialects and bridge passes of libtensorflow_cc.
#include "core/engine/common/Flavor.h"

#include "core/engine/common/Engine.h"
#include "core/engine/common/Entry.h"
#include "core/engine/tensorflow/Evaluate.h"
#include "core/engine/tensorflow/FileOps.h"
#include "core/engine/tensorflow/PassRegistration.h"
#include "core/engine/tensorflow/import/CustomOps.h"
#include "core/engine/tensorflow/import/GraphInfo.h"
#include "core/engine/tensorflow/import/Import.h"
#include "core/engine/tensorflow/passes/Passes.h"
#include "core/engine/tensorflow/tflite/Converter.h"
#include "core/engine/tensorflow/tflite/ImportTflite.h"

#include "tensorflow/c/c_api.h"

using namespace mlir;

// NOLINTBEGIN(readability-identifier-naming)
namespace mlir {
void RegisterAllTensorFlowDialectsImpl(DialectRegistry &registry, bool includeExtensions);
namespace mhlo {
void registerAllMhloDialects(DialectRegistry &registry);
} // namespace mhlo
namespace stablehlo {
void registerAllDialects(DialectRegistry &registry);
} // namespace stablehlo
namespace sdy {
void registerAllDialects(DialectRegistry &registry);
} // namespace sdy
} // namespace mlir
// NOLINTEND(readability-identifier-naming)

namespace stepwell::flavor {

std::string version() { return std::string("TensorFlow ") + TF_Version(); }

void setUp(MLIRContext &context) {
  disableFileOps();
  registerTensorFlowPasses();
  registerStatePasses();
  DialectRegistry registry;
  RegisterAllTensorFlowDialectsImpl(registry, /*includeExtensions=*/true);
  mhlo::registerAllMhloDialects(registry);
  stablehlo::registerAllDialects(registry);
  sdy::registerAllDialects(registry);
  addDialectsOfPasses(registry);
  context.appendDialectRegistry(registry);
}

std::vector<std::string> passNames() { return registeredPassNames(); }

std::vector<std::string> frameworkOps() { return builtInOps(); }

Result<proto::ModelInfo> inspect(const proto::ModelFile &file, MLIRContext &) {
  return describeModel(file);
}

Result<OwningOpRef<ModuleOp>> import(const proto::ImportRequest &request, MLIRContext &context) {
  if (request.file().format() == proto::TFLITE)
    return importTflite(request.file(), context);
  return request.file().format() == proto::SAVED_MODEL ? importSavedModel(request, context)
                                                       : importGraph(request, context);
}

Result<std::vector<proto::Array>> evaluate(const proto::EvaluateRequest &request,
                                           MLIRContext &context) {
  return evaluateInSession(request, context);
}

Result<proto::Snapshot> translated(ModuleOp) {
  return Error{"Only the upstream engine translates to LLVM IR."};
}

Status emit(ModuleOp module, const proto::EmitRequest &request) {
  return exportTflite(module, request.folder() + "/" + request.name());
}

} // namespace stepwell::flavor

std::unique_ptr<stepwell::Engine> stepwell::makeEngine(const std::vector<std::string> &) {
  return std::make_unique<Engine>();
}
