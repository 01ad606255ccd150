// The entry's body moves to ENTRY_parallel, which ENTRY calls with no parallel-for function. Each
// kernel K gets two small functions: K.spread packs K's arguments on the stack and calls
// parallel-for, and K.task unpacks them and calls K on a range.
#include "core/engine/upstream/emit/Parallel.h"

#include "core/engine/upstream/emit/Files.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace stepwell {
namespace {

SmallVector<Value *> argumentsOf(Function &function, size_t count) {
  SmallVector<Value *> values(make_pointer_range(function.args()));
  values.resize(count);
  return values;
}

/// Like `model`, and it also takes a parallel-for function and its context.
Function *declareWithParallelFor(Function &model, GlobalValue::LinkageTypes linkage,
                                 const Twine &name) {
  SmallVector<Type *> types(model.getFunctionType()->params());
  types.append(2, PointerType::getUnqual(model.getContext()));
  Function *function = Function::Create(FunctionType::get(model.getReturnType(), types, false),
                                        linkage, name, model.getParent());
  function->setDoesNotThrow();
  function->getArg(model.arg_size())->setName("parallelFor");
  function->getArg(model.arg_size() + 1)->setName("context");
  return function;
}

Function *defineTask(Function &kernel, StructType *packed) {
  IRBuilder<> b(kernel.getContext());
  Function *task = Function::Create(
      FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty()}, false),
      GlobalValue::InternalLinkage, kernel.getName() + ".task", kernel.getParent());
  task->setDoesNotThrow();
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", task));
  SmallVector<Value *> arguments;
  for (auto [index, type] : enumerate(packed->elements()))
    arguments.push_back(b.CreateLoad(type, b.CreateStructGEP(packed, task->getArg(0), index)));
  Value *first = arguments.pop_back_val();
  arguments.append({b.CreateAdd(first, task->getArg(1)), b.CreateAdd(first, task->getArg(2))});
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
  return task;
}

Function *defineSpread(Function &kernel) {
  Function *spread =
      declareWithParallelFor(kernel, GlobalValue::InternalLinkage, kernel.getName() + ".spread");
  spread->addFnAttr(Attribute::NoInline);
  const size_t count = kernel.arg_size();
  const SmallVector<Value *> arguments = argumentsOf(*spread, count);
  Value *parallelFor = spread->getArg(count);
  // All but `end`.
  auto *packed =
      StructType::get(kernel.getContext(), kernel.getFunctionType()->params().drop_back());

  IRBuilder<> b(BasicBlock::Create(kernel.getContext(), "", spread));
  BasicBlock *alone = BasicBlock::Create(b.getContext(), "alone", spread);
  BasicBlock *shared = BasicBlock::Create(b.getContext(), "shared", spread);
  Value *data = b.CreateAlloca(packed);
  Value *tasks = b.CreateSub(arguments[count - 1], arguments[count - 2]);
  b.CreateCondBr(b.CreateOr(b.CreateIsNull(parallelFor), b.CreateICmpSLE(tasks, b.getInt64(1))),
                 alone, shared);

  b.SetInsertPoint(alone);
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();

  b.SetInsertPoint(shared);
  for (size_t index = 0; index + 1 < count; ++index)
    b.CreateStore(arguments[index], b.CreateStructGEP(packed, data, index));
  Type *pointer = b.getPtrTy();
  b.CreateCall(FunctionType::get(b.getVoidTy(), {pointer, pointer, pointer, b.getInt64Ty()}, false),
               parallelFor, {spread->getArg(count + 1), defineTask(kernel, packed), data, tasks});
  b.CreateRetVoid();
  return spread;
}

Result<std::vector<CallInst *>> kernelCallsIn(Function &entry) {
  std::vector<CallInst *> calls;
  for (Instruction &instruction : instructions(entry)) {
    auto *call = dyn_cast<CallInst>(&instruction);
    const Function *kernel = call ? call->getCalledFunction() : nullptr;
    if (!kernel || !kernel->hasFnAttribute(tasksAttribute))
      continue;
    const ArrayRef<Type *> types = kernel->getFunctionType()->params();
    if (!kernel->getReturnType()->isVoidTy() || kernel->isVarArg() || types.size() < 2 ||
        !all_of(types.take_back(2), [](Type *type) { return type->isIntegerTy(64); }))
      return emitFailure("A function with the attribute " + tasksAttribute.str() +
                         " must return nothing and end with two indices, and " +
                         kernel->getName().str() + " does not.");
    calls.push_back(call);
  }
  return calls;
}

void defineAsCall(Function &function, Function &callee, ArrayRef<Value *> arguments) {
  IRBuilder<> b(BasicBlock::Create(function.getContext(), "", &function));
  CallInst *call = b.CreateCall(&callee, arguments);
  call->setIsNoInline();
  b.CreateRet(call);
}

} // namespace

Result<ParallelEntry> addParallelEntry(Function &entry) {
  STEPWELL_TRY(calls, kernelCallsIn(entry));
  const std::string name = entry.getName().str() + "_parallel";
  Function *parallel = declareWithParallelFor(entry, GlobalValue::ExternalLinkage, name);
  if (parallel->getName() != name)
    return Error{"The model calls a function named '" + name + "'. Choose another name for it."};
  parallel->setAttributes(entry.getAttributes());
  const size_t regions = entry.arg_size();
  for (auto [old, argument] : zip(entry.args(), parallel->args()))
    argument.setName(old.getName());
  if (calls.empty()) {
    defineAsCall(*parallel, entry, argumentsOf(*parallel, regions));
    return ParallelEntry{parallel, false};
  }

  parallel->splice(parallel->end(), &entry);
  parallel->setSubprogram(entry.getSubprogram());
  entry.setSubprogram(nullptr);
  for (auto [old, argument] : zip(entry.args(), parallel->args()))
    old.replaceAllUsesWith(&argument);
  DenseMap<Function *, Function *> spreads;
  for (CallInst *call : calls) {
    Function *&spread = spreads[call->getCalledFunction()];
    if (!spread)
      spread = defineSpread(*call->getCalledFunction());
    SmallVector<Value *> arguments(call->args());
    arguments.append({parallel->getArg(regions), parallel->getArg(regions + 1)});
    IRBuilder<>(call).CreateCall(spread, arguments)->copyMetadata(*call);
    call->eraseFromParent();
  }
  SmallVector<Value *> arguments = argumentsOf(entry, regions);
  arguments.append(2, ConstantPointerNull::get(PointerType::getUnqual(entry.getContext())));
  defineAsCall(entry, *parallel, arguments);
  return ParallelEntry{parallel, true};
}

} // namespace stepwell
