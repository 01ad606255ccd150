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

/// How cf.assert ends a block.
struct FailedAssertion {
  /// The call of puts. It may be null.
  CallInst *print;
  Instruction *abort, *unreachable;
};

std::vector<FailedAssertion> failedAssertionsIn(Module &module) {
  std::vector<FailedAssertion> found;
  for (Function &function : module)
    for (BasicBlock &block : function) {
      Instruction *end = block.getTerminator(), *stop = end->getPrevNode();
      if (isa<UnreachableInst>(end) && calls(stop, "abort"))
        found.push_back(
            {calls(stop->getPrevNode(), "puts") ? cast<CallInst>(stop->getPrevNode()) : nullptr,
             stop, end});
    }
  return found;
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
  for (const FailedAssertion &assertion : failedAssertionsIn(*entry.getParent())) {
    if (assertion.print)
      assertion.print->eraseFromParent();
    assertion.abort->eraseFromParent();
    IRBuilder<> builder(assertion.unreachable);
    if (assertion.unreachable->getFunction() == &entry) {
      builder.CreateRet(builder.getInt32(1));
      assertion.unreachable->eraseFromParent();
    } else {
      builder.CreateIntrinsic(Intrinsic::trap, {});
    }
  }
}

void reportAssertions(Module &module) {
  for (const FailedAssertion &assertion : failedAssertionsIn(module))
    if (CallInst *print = assertion.print)
      print->setCalledFunction(
          module.getOrInsertFunction("stepwell_fail_check", print->getFunctionType()));
}

} // namespace stepwell
