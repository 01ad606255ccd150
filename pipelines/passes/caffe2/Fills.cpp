// Caffe2's fills, which make the weights.
#include "pipelines/passes/caffe2/Node.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

Result<Sizes> filledShape(Node &node) {
  std::optional<Sizes> shape = node.inputCount() == 0 ? node.integers("shape")
                               : node.integer("input_as_shape", 0) != 0
                                   ? node.known(node.in(0))
                                   : Sizes(shapeOf(node.in(0)));
  if (!shape)
    return Error{"its shape is not known before it runs"};
  shape->append(node.integers("extra_shape"));
  if (!elementCount(*shape))
    return Error{"no tensor can have its shape, " + shapeWords(*shape)};
  return *shape;
}

Result<Values> givenFill(Node &node) {
  auto values = node.op->getAttrOfType<DenseElementsAttr>("values");
  if (!values)
    return Error{"its values are not numbers"};
  STEPWELL_TRY(shape, filledShape(node));
  if (countOf(shape) != values.getNumElements())
    return Error{"its values do not fill its shape, " + shapeWords(shape)};
  return Values{node.constant(values.reshape(values.getType().clone(shape)))};
}

Result<Values> constantFill(Node &node) {
  STEPWELL_TRY(shape, filledShape(node));
  const bool whole = isa_and_present<IntegerAttr>(node.op->getAttr("value"));
  const Type element =
      elementType(node.integer("dtype", whole ? Int64 : Float), *node.op->getContext());
  if (!element)
    return Error{"its value is not a number"};
  const auto type = RankedTensorType::get(shape, element);
  return Values{node.constant(
      element.isInteger() ? integerElements(type, node.integer("value", 0))
                          : DenseElementsAttr::get(
                                type, Attribute(FloatAttr::get(element, node.real("value", 0)))))};
}

/// The zeros only carry the shape to the ops that follow: the fault keeps them out of the module.
Result<Values> randomFill(Node &node) {
  STEPWELL_TRY(shape, filledShape(node));
  node.fault = "it draws random numbers, as before training, and is no trained weight. Use the "
               "init_net that was saved after training";
  Builder builder(node.op->getContext());
  const bool whole = node.op->getName().getStringRef().contains("Int");
  return Values{node.constant(cast<DenseElementsAttr>(builder.getZeroAttr(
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
