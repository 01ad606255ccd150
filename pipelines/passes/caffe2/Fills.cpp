// Caffe2's fills, which make the weights.
#include "pipelines/passes/caffe2/Node.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

FailureOr<Sizes> filledShape(Node &node) {
  std::optional<Sizes> shape = node.count() == 0             ? node.integers("shape")
                               : node.flag("input_as_shape") ? node.known(node.in(0))
                                                             : Sizes(shapeOf(node.in(0)));
  if (!shape)
    return node.decline("its shape is not known before it runs");
  shape->append(node.integers("extra_shape"));
  if (!elementCount(*shape))
    return node.decline("no tensor can have its shape, " + shapeWords(*shape));
  return *shape;
}

FailureOr<Values> givenFill(Node &node) {
  auto values = node.op->getAttrOfType<DenseElementsAttr>("values");
  if (!values)
    return node.decline("its values are not numbers");
  Sizes shape = TRY(filledShape(node));
  if (countOf(shape) != values.getNumElements())
    return node.decline("its values do not fill its shape, " + shapeWords(shape));
  return Values{node.arrays.constant(values.reshape(values.getType().clone(shape)))};
}

FailureOr<Values> constantFill(Node &node) {
  Sizes shape = TRY(filledShape(node));
  const bool whole = isa_and_present<IntegerAttr>(node.op->getAttr("value"));
  const Type element =
      elementType(node.integer("dtype", whole ? Int64 : Float), *node.op->getContext());
  if (!element)
    return node.decline("its value is not a number");
  const auto type = RankedTensorType::get(shape, element);
  return Values{node.arrays.constant(
      element.isInteger() ? integerElements(type, node.integer("value", 0))
                          : DenseElementsAttr::get(
                                type, Attribute(FloatAttr::get(element, node.real("value", 0)))))};
}

/// The zeros only carry the shape to the ops that follow: declining keeps them out of the module.
FailureOr<Values> randomFill(Node &node) {
  Sizes shape = TRY(filledShape(node));
  node.arrays.decline(
      "it draws random numbers, as before training, and is no trained weight. Use the "
      "init_net that was saved after training");
  Builder builder(node.op->getContext());
  const bool whole = node.op->getName().getStringRef().contains("Int");
  return Values{node.arrays.constant(cast<DenseElementsAttr>(builder.getZeroAttr(
      RankedTensorType::get(shape, whole ? Type(builder.getI32Type()) : builder.getF32Type()))))};
}

} // namespace

void addFillRules(Rules &rules) {
  const KnownAttributes shaping{"dtype", "extra_shape", "input_as_shape", "shape"};
  for (const std::string kind : {"", "Double", "Bool", "Int16", "Int", "Int64"})
    rules["GivenTensor" + kind + "Fill"] = {0, 1, givenFill, false,
                                            shaping + KnownAttributes{"values"}};
  rules["ConstantFill"] = {0, 1, constantFill, false, shaping + KnownAttributes{"value"}};
  for (const StringRef type : randomFills)
    rules[type] = {0, 3, randomFill};
}

} // namespace stepwell::caffe2
