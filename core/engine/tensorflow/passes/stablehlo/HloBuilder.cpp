// Builds mhlo ops by name.
#include "core/engine/tensorflow/passes/stablehlo/HloBuilder.h"

#include "core/engine/tensorflow/TfOps.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace stepwell {

static Type withElements(Value tensor, Type element) {
  return cast<ShapedType>(tensor.getType()).clone(element);
}

Value HloBuilder::make(StringRef name, ValueRange operands, Type result,
                       ArrayRef<NamedAttribute> attributes) {
  return createOp(*this, getLoc(), ("mhlo." + name).str(), operands, result, attributes)
      ->getResult(0);
}

NamedAttribute HloBuilder::list(StringRef name, ArrayRef<int64_t> values) {
  const auto type = RankedTensorType::get(std::ssize(values), getI64Type());
  return getNamedAttr(name, DenseElementsAttr::get(type, values));
}

Value HloBuilder::filled(Value like, TypedAttr number) {
  const auto type = cast<ShapedType>(withElements(like, number.getType()));
  const ShapedType fixed =
      type.hasStaticShape() ? type : RankedTensorType::get({}, number.getType());
  const Value constant =
      make("constant", {}, fixed,
           getNamedAttr("value", DenseElementsAttr::get(fixed, Attribute(number))));
  if (fixed == type)
    return constant;
  const Type extents = RankedTensorType::get(type.getRank(), getIndexType());
  const Value shape = createOp(*this, getLoc(), "shape.shape_of", like, extents)->getResult(0);
  return make("dynamic_broadcast_in_dim", {constant, shape}, type,
              list("broadcast_dimensions", {}));
}

Value HloBuilder::convert(Value value, Type element) {
  return getElementTypeOrSelf(value) == element
             ? value
             : make("convert", value, withElements(value, element));
}

Value HloBuilder::compare(Value left, StringRef direction, Value right) {
  const Attribute named =
      parseAttribute(("#mhlo<comparison_direction " + direction + ">").str(), getContext());
  return make("compare", {left, right}, withElements(left, getI1Type()),
              getNamedAttr("comparison_direction", named));
}

Value HloBuilder::select(Value condition, Value yes, Value no) {
  return make("select", {condition, yes, no}, yes.getType());
}

Value HloBuilder::clamp(Value value, TypedAttr least, TypedAttr greatest) {
  return make("clamp", {filled(value, least), value, filled(value, greatest)}, value.getType());
}

} // namespace stepwell
