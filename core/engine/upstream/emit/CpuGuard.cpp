// Keeps a shared library from running instructions that the CPU lacks. The library's constructor,
// in resources/runtime/Library.c, finds which those are.
#include "core/engine/upstream/emit/CpuGuard.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace stepwell {
namespace {

/// An exported function, with one empty block, that runs on any x86-64.
Function *createPortable(Module &module, FunctionType *type, const Twine &name) {
  Function *function = Function::Create(type, GlobalValue::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr("target-cpu", "x86-64");
  function->addFnAttr("target-features", "");
  BasicBlock::Create(module.getContext(), "", function);
  return function;
}

void guard(Function &entry, Constant *missing) {
  const std::string name = entry.getName().str();
  entry.setName(name + ".unguarded");
  entry.setLinkage(GlobalValue::InternalLinkage);
  Function *front = createPortable(*entry.getParent(), entry.getFunctionType(), name);
  IRBuilder<> b(&front->front());
  BasicBlock *run = BasicBlock::Create(b.getContext(), "run", front);
  BasicBlock *refuse = BasicBlock::Create(b.getContext(), "refuse", front);
  b.CreateCondBr(b.CreateIsNull(b.CreateLoad(b.getInt8Ty(), missing)), run, refuse);
  b.SetInsertPoint(run);
  b.CreateRet(b.CreateCall(&entry, SmallVector<Value *>(make_pointer_range(front->args()))));
  b.SetInsertPoint(refuse);
  b.CreateRet(b.getInt32(missingFeaturesResult));
}

} // namespace

std::string featuresOf(const TargetMachine &machine) {
  std::string features = ",";
  for (const SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures())
    features += feature.Key + std::string(",");
  return features;
}

void guardEntries(Function &entry, Function &parallel, const TargetMachine &machine) {
  Module &module = *entry.getParent();
  LLVMContext &context = module.getContext();
  auto hidden = [&](StringRef name, Type *type, Constant *value) {
    auto *global = new GlobalVariable(type, /*isConstant=*/value != nullptr,
                                      GlobalValue::ExternalLinkage, value, name);
    global->setVisibility(GlobalValue::HiddenVisibility);
    module.insertGlobalVariable(global);
    return global;
  };
  Constant *features = ConstantDataArray::getString(context, featuresOf(machine));
  hidden("stepwell_features", features->getType(), features);
  Constant *missing = hidden("stepwell_missing_features", Type::getInt8Ty(context), nullptr);

  Function *query = createPortable(module, FunctionType::get(missing->getType(), false),
                                   entry.getName() + "_missing_features");
  IRBuilder<>(&query->front()).CreateRet(missing);
  guard(entry, missing);
  guard(parallel, missing);
}

} // namespace stepwell
