// Makes a planned module's entry function fit for callers in C.
#include "core/engine/upstream/emit/Entry.h"

#include "core/engine/upstream/emit/Files.h"
#include "core/engine/upstream/emit/Names.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace stepwell {
namespace {

bool calls(const Instruction *instruction, StringRef name) {
  const auto *call = dyn_cast_or_null<CallInst>(instruction);
  return call && call->getCalledOperand()->getName() == name && call->use_empty();
}

} // namespace

Result<Function *> exposeEntry(Module &module, const BundlePlan &plan, const std::string &symbol) {
  Function *entry = module.getFunction(plan.entry);
  if (!entry || entry->isDeclaration() || entry->arg_size() != 3 ||
      !entry->getReturnType()->isIntegerTy(32))
    return emitFailure("@" + plan.entry +
                       " does not take a bundle's three pointers. Lower it with "
                       "convert-func-to-llvm{use-bare-ptr-memref-call-conv}.");
  for (GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration())
      continue;
    object.setLinkage(GlobalValue::InternalLinkage);
    object.setName("model." + cSpelling(object.getName().str()));
  }
  // Unwind tables would tie an Arm object to the C++ runtime.
  for (Function &function : module)
    function.setDoesNotThrow();
  entry->setLinkage(GlobalValue::ExternalLinkage);
  entry->setName(symbol);
  if (entry->getName() != symbol)
    return Error{"The model calls a function named '" + symbol + "'. Choose another name for it."};
  for (auto [argument, name] :
       zip(entry->args(), std::array{"constantWeight", "mutableWeight", "activations"}))
    argument.setName(name);
  return entry;
}

void silenceAssertions(Function &entry) {
  for (Function &function : *entry.getParent()) {
    for (BasicBlock &block : function) {
      Instruction *end = block.getTerminator();
      Instruction *stop = end->getPrevNode();
      if (!isa<UnreachableInst>(end) || !calls(stop, "abort"))
        continue;
      if (calls(stop->getPrevNode(), "puts"))
        stop->getPrevNode()->eraseFromParent();
      stop->eraseFromParent();
      IRBuilder<> builder(end);
      if (&function == &entry) {
        builder.CreateRet(builder.getInt32(1));
        end->eraseFromParent();
      } else {
        builder.CreateIntrinsic(Intrinsic::trap, {});
      }
    }
  }
}

} // namespace stepwell
