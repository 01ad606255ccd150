// Caffe2's arithmetic, comparisons and activations.
#include "pipelines/passes/caffe2/Node.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

/// With broadcast=1, the second input lines up with the first from `axis` on, not at the end.
FailureOr<Value> linedUp(Node &node) {
  const Value right = node.in(1);
  if (node.integer("broadcast", 0) == 0)
    return right;
  Sizes shape(shapeOf(right));
  if (countOf(shape) == 1)
    return node.reshape(right, {});
  const SizesRef whole = shapeOf(node.in(0));
  const int64_t last = std::ssize(whole) - std::ssize(shape);
  int64_t axis = node.integer("axis", -1);
  if (const StringRef letter = node.text("axis_str", ""); axis == -1 && !letter.empty())
    axis =
        static_cast<int64_t>(std::min<size_t>(node.text("order", "NCHW").find(letter), INT32_MAX));
  axis = axis == -1 ? last : axis;
  if (axis < 0 || axis > last)
    return node.misfit("second operand", right, node.in(0));
  for (auto [own, wanted] : llvm::zip(shape, llvm::drop_begin(whole, axis)))
    if (own != 1 && own != wanted)
      return node.misfit("second operand", right, node.in(0));
  shape.append(last - axis, 1);
  return node.reshape(right, shape);
}

FailureOr<Values> binary(Node &node, StringRef type, bool compares) {
  const Value right = TRY(linedUp(node));
  const std::optional<Sizes> shape = broadcastShape({shapeOf(node.in(0)), shapeOf(right)});
  if (!shape)
    return node.misfit("second operand", node.in(1), node.in(0));
  if (elementOf(right) != elementOf(node.in(0)))
    return node.decline("its operands differ in type");
  return Values{node.onnx(type, {node.in(0), right}, *shape, {},
                          compares ? elementType(Bool, *node.op->getContext()) : Type())};
}

FailureOr<Values> ofAll(Node &node, StringRef type) {
  for (const Value other : node.op->getOperands())
    if (other.getType() != node.in(0).getType())
      return node.decline("its operands differ in shape or type");
  return Values{node.map(type, node.op->getOperands())};
}

FailureOr<Values> power(Node &node) {
  if (node.count() == 2)
    return binary(node, "Pow", false);
  if (!node.hasAttribute("exponent"))
    return node.decline("it has no exponent");
  return Values{node.map("Pow", {node.in(0), node.scalar(node.real("exponent", 1))})};
}

Value clip(Node &node, Value x) {
  constexpr float largest = std::numeric_limits<float>::max();
  return node.map(
      "Clip", {x, node.scalar(node.real("min", -largest)), node.scalar(node.real("max", largest))});
}

FailureOr<Values> cast(Node &node) {
  struct Target {
    StringRef name;
    DataType own;
    int64_t onnx;
  };
  static constexpr Target targets[]{
      {"float", Float, 1},   {"int32", Int32, 6},   {"bool", Bool, 9},   {"uint8", Uint8, 2},
      {"int8", Int8, 3},     {"uint16", Uint16, 4}, {"int16", Int16, 5}, {"int64", Int64, 7},
      {"float16", Half, 10}, {"double", Double, 11}};
  const bool named = isa_and_present<StringAttr>(node.op->getAttr("to"));
  for (const Target &target : targets)
    if (named ? node.text("to", "").equals_insensitive(target.name)
              : node.integer("to", Float) == target.own) {
      const Value x = node.in(0);
      const Type element = elementType(target.own, *node.op->getContext());
      if (const std::optional<Sizes> values = node.known(x); values && element.isSignlessInteger())
        return Values{node.arrays.constant(
            integerElements(RankedTensorType::get(shapeOf(x), element), *values))};
      return Values{node.onnx("Cast", x, shapeOf(x), {{"to", target.onnx}}, element)};
    }
  return node.decline("it casts to something other than numbers");
}

} // namespace

void addElementwiseRules(Rules &rules) {
  auto ofFloats = [&](StringRef type, const KnownAttributes &arguments,
                      const std::function<Value(Node &, Value)> &apply) {
    rules[type] = {1, 1, [apply](Node &node) { return Values{apply(node, node.in(0))}; }, true,
                   arguments};
  };
  for (const StringRef type :
       {"Relu", "Sigmoid", "Tanh", "Exp", "Log", "Sqrt", "Abs", "Sign", "Sin", "Cos", "Erf",
        "Floor", "Ceil", "Reciprocal", "Softsign", "Softplus"})
    ofFloats(type, {}, [type](Node &node, Value x) { return node.map(type, x); });
  for (const auto &[type, alpha] :
       {std::pair{"LeakyRelu", 0.01F}, {"Elu", 1.0F}, {"ThresholdedRelu", 1.0F}})
    ofFloats(type, {"alpha"}, [type, alpha](Node &node, Value x) {
      return node.map(type, x, {{"alpha", node.real("alpha", alpha)}});
    });
  ofFloats("Selu", {"alpha", "scale"}, [](Node &node, Value x) {
    return node.map(
        "Selu", x,
        {{"alpha", node.real("alpha", 1.6732632F)}, {"gamma", node.real("scale", 1.050701F)}});
  });
  ofFloats("HardSigmoid", {"alpha", "beta"}, [](Node &node, Value x) {
    return node.map("HardSigmoid", x,
                    {{"alpha", node.real("alpha", 0.2F)}, {"beta", node.real("beta", 0.5F)}});
  });
  ofFloats("Gelu", {"fast_gelu"}, [](Node &node, Value x) {
    const StringRef form = node.flag("fast_gelu") ? "tanh" : "none";
    return node.map("Gelu", x, {{"approximate", form}});
  });
  ofFloats("Swish", {},
           [](Node &node, Value x) { return node.map("Mul", {x, node.map("Sigmoid", x)}); });
  ofFloats("Sqr", {}, [](Node &node, Value x) { return node.map("Mul", {x, x}); });
  ofFloats("Negative", {}, [](Node &node, Value x) { return node.map("Neg", x); });
  ofFloats("Scale", {"scale"}, [](Node &node, Value x) {
    return node.map("Mul", {x, node.scalar(node.real("scale", 1))});
  });
  ofFloats("Clip", {"min", "max"}, clip);

  const KnownAttributes alignment{"axis", "axis_str", "broadcast"};
  for (const StringRef type : {"Add", "Sub", "Mul", "Div"})
    rules[type] = {2, 2, [type](Node &node) { return binary(node, type, false); }, false,
                   alignment};
  for (const auto &[own, type] : {std::pair<StringRef, StringRef>{"EQ", "Equal"},
                                  {"LT", "Less"},
                                  {"LE", "LessOrEqual"},
                                  {"GT", "Greater"},
                                  {"GE", "GreaterOrEqual"}})
    rules[own] = {2, 2, [type](Node &node) { return binary(node, type, true); }, false, alignment};
  for (const StringRef type : {"Sum", "Mean", "Max", "Min"})
    rules[type] = {1, many, [type](Node &node) { return ofAll(node, type); }, true};
  rules["Pow"] = {1, 2, power, true, alignment + KnownAttributes{"exponent"}};
  rules["Cast"] = {1, 1, cast, false, {"to", "from_type"}};
}

} // namespace stepwell::caffe2
