// ONNX's activations, and its other functions of one real number.
#include "pipelines/passes/onnx/Elementwise.h"

using namespace mlir;

namespace stepwell::onnx {
namespace {

/// Each is the op of the math dialect with its name in lower case.
constexpr StringLiteral plainFunctions[]{"Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh",
                                         "Ceil", "Cos",   "Cosh", "Erf",   "Exp",  "Floor",
                                         "Log",  "Sin",   "Sinh", "Sqrt",  "Tan",  "Tanh"};

Scalar softplus(Scalar x) { return max(x, 0) + (-abs(x)).math("exp").math("log1p"); }

struct Function {
  StringLiteral op;
  KnownAttributes attributes;
  Scalar (*of)(const Node &, Scalar);
};

const Function functions[]{
    {"Celu",
     {"alpha"},
     [](const Node &node, Scalar x) {
       const double alpha = node.number("alpha", 1);
       return max(x, 0) + min((x / alpha).math("expm1") * alpha, 0);
     }},
    {"Elu",
     {"alpha"},
     [](const Node &node, Scalar x) {
       return select(x < 0, x.math("expm1") * node.number("alpha", 1), x);
     }},
    {"Gelu",
     {"approximate"},
     [](const Node &node, Scalar x) {
       return gelu(x, node.choice("approximate", {"none", "tanh"}) == "tanh");
     }},
    {"HardSigmoid",
     {"alpha", "beta"},
     [](const Node &node, Scalar x) {
       return clamp(x * node.number("alpha", 0.2) + node.number("beta", 0.5), 0, 1);
     }},
    {"HardSwish", {}, [](const Node &, Scalar x) { return x * clamp(x * (1.0 / 6) + 0.5, 0, 1); }},
    {"LeakyRelu",
     {"alpha"},
     [](const Node &node, Scalar x) { return select(x < 0, x * node.number("alpha", 0.01), x); }},
    {"Mish", {}, [](const Node &, Scalar x) { return x * softplus(x).math("tanh"); }},
    {"Reciprocal", {}, [](const Node &, Scalar x) { return x.like(1) / x; }},
    {"Round", {}, [](const Node &, Scalar x) { return x.math("roundeven"); }},
    {"Selu",
     {"alpha", "gamma"},
     [](const Node &node, Scalar x) {
       return select(x > 0, x, x.math("expm1") * node.number("alpha", 1.6732632423543772)) *
              node.number("gamma", 1.0507009873554805);
     }},
    {"Shrink",
     {"bias", "lambd"},
     [](const Node &node, Scalar x) {
       const double bias = node.number("bias"), limit = node.number("lambd", 0.5);
       return select(x < -limit, x + bias, select(x > limit, x - bias, 0));
     }},
    {"Sigmoid", {}, [](const Node &, Scalar x) { return logistic(x); }},
    {"Softplus", {}, [](const Node &, Scalar x) { return softplus(x); }},
    {"Softsign", {}, [](const Node &, Scalar x) { return x / (abs(x) + 1); }},
    {"ThresholdedRelu",
     {"alpha"},
     [](const Node &node, Scalar x) { return select(x > node.number("alpha", 1), x, 0); }},
};

FailureOr<Values> clip(Node &node) {
  TRY(node.requireAlike({0, 1, 2}));
  const Type type = node.element(0);
  auto bound = [&](unsigned operand, StringRef attribute) -> std::optional<Term> {
    if (node.has(operand))
      return widened(node.single(operand), type);
    return node.hasAttribute(attribute) ? std::optional<Term>(node.number(attribute))
                                        : std::nullopt;
  };
  const std::optional<Term> low = bound(1, "min"), high = bound(2, "max");
  return Values{node.map(node.stored(0), [&](Scalars x) {
    Scalar number = widened(x[0], type);
    number = low ? max(number, *low) : number;
    return (high ? min(number, *high) : number).to(x[0].type());
  })};
}

FailureOr<Values> parametricRelu(Node &node) {
  TRY(node.requireAlike({0, 1}));
  Value slope = node.numbers(1);
  // Before opset 7, a vector ran along the channels.
  if (node.opset() < 7 && node.rank(1) == 1 && node.rank(0) > 1)
    slope = node.arrays.along(slope, 1, node.rank(0));
  return Values{node.narrowed(node.map(
      {node.numbers(0), slope}, [](Scalars x) { return select(x[0] < 0, x[0] * x[1], x[0]); }))};
}

FailureOr<Values> dropout(Node &node) {
  auto isZero = [&](unsigned operand) {
    return node.has(operand) && node.isConstant(operand) &&
           node.floats(operand) == SmallVector<double>{0};
  };
  TRY(node.require(!node.has(2) || isZero(2) || isZero(1),
                   "its training_mode may be on, in which it draws random numbers"));
  TRY(node.require(node.opset() >= 7 || node.flag("is_test") || node.number("ratio", 0.5) == 0,
                   "its is_test is off, so it draws random numbers"));
  const Type mask = node.opset() < 10 ? node.element(0) : node.arrays.getI1Type();
  return Values{node.stored(0), node.arrays.filled(node.shape(0), node.arrays.number(mask, 1))};
}

} // namespace

void addActivations(Lowerings &table) {
  for (StringRef name : plainFunctions)
    table[name] = [name](Node &node) {
      return onReals(node, [&](Scalar x) { return x.math(name.lower()); });
    };
  for (const Function &function : functions)
    table[function.op] = {[&function](Node &node) {
                            return onReals(node, [&](Scalar x) { return function.of(node, x); });
                          },
                          function.attributes};
  table["Relu"] = [](Node &node) {
    return elementwise(node, 1, [](Scalars x) { return max(x[0], 0); });
  };
  table["PRelu"] = parametricRelu;
  table["Clip"] = {clip, {"min", "max"}};
  table["Dropout"] = {dropout, {"is_test", "ratio", "seed"}};
}

} // namespace stepwell::onnx
