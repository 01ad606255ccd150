// A module that passes work on. It stays marked for lineage until one of them touches it.
#include "core/engine/common/WorkingModule.h"

#include "core/engine/common/Hash.h"

using namespace mlir;

namespace stepwell {
namespace {

/// Hashes addresses, which is enough because types and attributes, weights included, are uniqued.
/// MLIR's OperationFingerPrint is slower, and misses the order of uses.
void addFingerprint(Operation &op, uint64_t &hash) {
  auto add = [&](const void *address) { mixInto(hash, reinterpret_cast<uintptr_t>(address)); };
  add(&op);
  add(op.getBlock());
  add(op.getName().getAsOpaquePointer());
  add(op.getLoc().getAsOpaquePointer());
  add(op.getRawDictionaryAttrs().getAsOpaquePointer());
  if (op.getPropertiesStorageSize() > 0)
    mixInto(hash, op.getName().hashOpProperties(op.getPropertiesStorage()));
  for (OpOperand &operand : op.getOpOperands()) {
    add(operand.get().getAsOpaquePointer());
    add(operand.getNextOperandUsingThisValue());
  }
  for (Value result : op.getResults())
    add(result.getType().getAsOpaquePointer());
  for (BlockOperand &successor : op.getBlockOperands())
    add(successor.get());
  for (Region &region : op.getRegions()) {
    add(&region);
    for (Block &block : region) {
      add(&block);
      for (BlockArgument argument : block.getArguments()) {
        add(argument.getAsOpaquePointer());
        add(argument.getType().getAsOpaquePointer());
        add(argument.getLoc().getAsOpaquePointer());
      }
      for (Operation &child : block)
        addFingerprint(child, hash);
    }
  }
}

uint64_t fingerprintOf(ModuleOp module) {
  uint64_t hash = 0;
  addFingerprint(*module, hash);
  return hash;
}

} // namespace

WorkingModule::WorkingModule(uint64_t source, OwningOpRef<ModuleOp> owned, MarkPool &marks)
    : source(source), module(std::move(owned)), lineage(*module, &marks),
      fingerprint(fingerprintOf(*module)) {}

bool WorkingModule::isTouched() const { return fingerprintOf(*module) != fingerprint; }

} // namespace stepwell
