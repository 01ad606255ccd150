// Connects the marks of stepwell-mark-layers to the runtime's clock.
#include "core/engine/upstream/emit/Profile.h"

#include "core/engine/upstream/emit/Readable.h"
#include "pipelines/passes/bundle/LayerMark.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace stepwell {

std::optional<std::vector<std::string>> numberLayers(Module &module) {
  const Function *mark = module.getFunction(layerMark);
  if (!mark)
    return std::nullopt;
  IRBuilder<> b(module.getContext());
  const FunctionCallee enter =
      module.getOrInsertFunction("stepwell_enter_layer", b.getVoidTy(), b.getInt64Ty());
  std::vector<std::string> names;
  StringMap<size_t> numbers;
  for (Function &function : module) {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || call->getCalledFunction() != mark)
        continue;
      std::string name = taggedLayer(*call).str();
      // The report has a line for each layer, and tabs between its columns.
      std::ranges::replace_if(name, [](uint8_t letter) { return letter < ' '; }, ' ');
      const auto [known, isNew] = numbers.try_emplace(name, names.size());
      if (isNew)
        names.push_back(name.empty() ? "(no layer)" : name);
      b.SetInsertPoint(call);
      b.CreateCall(enter, b.getInt64(known->second));
      call->eraseFromParent();
    }
  }
  return names;
}

} // namespace stepwell
