// From MLIR's llvm dialect to LLVM's own IR.
#include "core/engine/upstream/emit/Translate.h"

#include "core/engine/upstream/emit/Files.h"
#include "core/engine/upstream/emit/Readable.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;

namespace stepwell {

Result<std::unique_ptr<llvm::Module>> translate(Operation *module, llvm::LLVMContext &context,
                                                const llvm::TargetMachine &machine,
                                                const std::string &name) {
  std::string foreign;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (foreign.empty() && op != module && op->getName().getDialectNamespace() != "llvm")
      foreign = op->getName().getStringRef();
  });
  if (!foreign.empty())
    return emitFailure("The module still holds '" + foreign +
                       "', which is not of the llvm dialect. Lower it with the to-llvm preset.");

  registerBuiltinDialectTranslation(*module->getContext());
  registerLLVMDialectTranslation(*module->getContext());
  std::string problems;
  ScopedDiagnosticHandler collect(
      module->getContext(), [&](Diagnostic &diagnostic) { problems += "\n" + diagnostic.str(); });
  // The translation splits some blocks.
  OwningOpRef<Operation *> copy = module->clone();
  // Sizes and alignments are folded on the way, so they must be the target's from the start.
  copy.get()->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(module->getContext(), machine.createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(*copy, context, name, /*disableVerification=*/true);
  llvm::raw_string_ostream out(problems);
  if (!translated || llvm::verifyModule(*translated, &(out << "\n")))
    return emitFailure("The module does not translate to valid LLVM IR:" + problems);
  nameLayers(*copy, *translated);
  return translated;
}

} // namespace stepwell
