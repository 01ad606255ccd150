// The upstream engine: LLVM's own MLIR, with Stepwell's lowerings and code generation.
#include "core/engine/common/Flavor.h"

#include "core/engine/upstream/caffe2/ImportCaffe2.h"
#include "core/engine/upstream/emit/Emit.h"
#include "core/engine/upstream/emit/LlvmSnapshot.h"
#include "core/engine/upstream/onnx/Onnx.h"
#include "pipelines/passes/Passes.h"

#include "mlir-c/RegisterEverything.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

namespace stepwell::flavor {

static const Error otherFormat{"The upstream engine does not read this format."};

std::string version() { return "MLIR " LLVM_VERSION_STRING; }

void setUp(MLIRContext &context) {
  DialectRegistry registry;
  mlirRegisterAllDialects(wrap(&registry));
  context.appendDialectRegistry(registry);
  mlirRegisterAllLLVMTranslations(wrap(&context));
  // Ops that only the other engine knows arrive in generic form.
  context.allowUnregisteredDialects();
  mlirRegisterAllPasses();
  registerOwnPasses();
}

std::vector<std::string> passNames() {
  // The registry is private, but this parser turns each of its entries into a command-line option.
  static const PassPipelineCLParser parser("", "");
  std::vector<std::string> names;
  for (StringRef name : llvm::cl::getRegisteredOptions().keys())
    if (PassInfo::lookup(name) || PassPipelineInfo::lookup(name))
      names.push_back(name.str());
  return names;
}

std::vector<std::string> frameworkOps() { return {}; }

Result<proto::ModelInfo> inspect(const proto::ModelFile &file, MLIRContext &context) {
  if (file.format() == proto::CAFFE2)
    return inspectCaffe2(file, context);
  if (file.format() == proto::ONNX)
    return inspectOnnx(file, context);
  return otherFormat;
}

Result<OwningOpRef<ModuleOp>> import(const proto::ImportRequest &request, MLIRContext &context) {
  if (request.file().format() == proto::CAFFE2)
    return importCaffe2(request, context);
  if (request.file().format() == proto::ONNX)
    return importOnnx(request.file(), context);
  return otherFormat;
}

Result<std::vector<proto::Array>> evaluate(const proto::EvaluateRequest &, MLIRContext &) {
  return Error{"The upstream engine holds no framework that runs models."};
}

Result<proto::Snapshot> translated(ModuleOp module) { return snapshotOfTranslation(module); }

Result<std::string> toHlo(ModuleOp) { return Error{"Only the tensorflow engine writes HLO."}; }

Result<OwningOpRef<ModuleOp>> fromHlo(const std::string &, MLIRContext &) {
  return Error{"Only the tensorflow engine reads HLO."};
}

Status emit(ModuleOp module, const proto::EmitRequest &request) {
  return emitProgram(module, request);
}

} // namespace stepwell::flavor
