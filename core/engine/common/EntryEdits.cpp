// Changes to an entry function's signature, and the clean-up after them.
#include "core/engine/common/EntryEdits.h"

#include "core/protocol/Conventions.h"

#include "mlir/IR/SymbolTable.h"

using namespace mlir;

namespace stepwell {

void updateType(func::FuncOp function) {
  TypeRange results = function.getResultTypes();
  if (auto exit = dyn_cast<func::ReturnOp>(function.back().back()))
    results = TypeRange(exit.getOperands());
  function.setType(
      FunctionType::get(function.getContext(), function.front().getArgumentTypes(), results));
}

DictionaryAttr portAttributes(ModuleOp module, ArrayRef<StringRef> path, Attribute initial) {
  Builder builder(module.getContext());
  NamedAttrList attributes;
  attributes.set(nameAttribute, builder.getStringAttr(path.back()));
  if (initial)
    attributes.set(initialAttribute, initial);
  if (module->hasAttr("tf_saved_model.semantics"))
    attributes.set("tf_saved_model.index_path", builder.getStrArrayAttr(path));
  return attributes.getDictionary(module.getContext());
}

void eraseInitializers(ModuleOp module) {
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if (isNamed(&op, "tf_saved_model.session_initializer") ||
        op.hasAttr("tf_saved_model.initializer_type"))
      op.erase();
}

void eraseUnusedSymbols(ModuleOp module) {
  for (bool erased = true; std::exchange(erased, false);) {
    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    for (Operation &op : llvm::make_early_inc_range(*module.getBody())) {
      auto function = dyn_cast<func::FuncOp>(op);
      if (op.hasAttr("sym_name") && !(function && function.isPublic()) && users.useEmpty(&op)) {
        op.erase();
        erased = true;
      }
    }
  }
}

} // namespace stepwell
