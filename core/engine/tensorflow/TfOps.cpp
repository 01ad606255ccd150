// TensorFlow's ops and types by name.
#include "core/engine/tensorflow/TfOps.h"

#include "mlir/IR/TypeUtilities.h"
#include "tensorflow/core/ir/types/dialect.h"

using namespace mlir;

namespace stepwell {

bool isReference(Type type) { return isa<tf_type::TensorFlowRefType>(getElementTypeOrSelf(type)); }

bool isResource(Type type) { return isa<tf_type::ResourceType>(getElementTypeOrSelf(type)); }

/// An op that takes a reference in order to write also gives one back.
bool isOnlyRead(Value reference) {
  return llvm::none_of(reference.getUsers(), [](Operation *user) {
    return llvm::any_of(user->getResultTypes(), isReference) ||
           isNamed(user, "tf.IsVariableInitialized") || isNamed(user, "tf.CountUpTo");
  });
}

Type resourceOf(Type value) {
  return RankedTensorType::get(
      {}, tf_type::ResourceType::get({cast<TensorType>(value)}, value.getContext()));
}

Type heldBy(Type handle) {
  auto held = cast<tf_type::ResourceType>(getElementTypeOrSelf(handle)).getSubtypes();
  return held.size() == 1 ? held.front() : nullptr;
}

Operation *createOp(OpBuilder &builder, Location location, StringRef name, ValueRange operands,
                    TypeRange results, ArrayRef<NamedAttribute> attributes) {
  return builder.create(OperationState(location, name, operands, results, attributes));
}

Value createConstant(OpBuilder &builder, Location location, ElementsAttr value) {
  return createOp(builder, location, "tf.Const", {}, value.getType(),
                  builder.getNamedAttr("value", value))
      ->getResult(0);
}

Operation *createEffect(OpBuilder &builder, Location location, StringRef target,
                        ValueRange operands, StringRef config) {
  return createOp(builder, location, "mhlo.custom_call", operands, {},
                  {builder.getNamedAttr("call_target_name", builder.getStringAttr(target)),
                   builder.getNamedAttr("has_side_effect", builder.getBoolAttr(true)),
                   builder.getNamedAttr("backend_config", builder.getStringAttr(config))});
}

StringRef configOf(Operation *effect) {
  auto config = effect->getAttrOfType<StringAttr>("backend_config");
  return config ? config.getValue() : "";
}

} // namespace stepwell
