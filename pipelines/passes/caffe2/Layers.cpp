// Caffe2's matrix products, normalizations, Softmax and Dropout.
#include "pipelines/passes/caffe2/Node.h"

using namespace mlir;

namespace stepwell::caffe2 {
namespace {

constexpr const char *inTraining =
    "it is in training mode. Export the net for inference, with is_test=1";

/// As a matrix, whose columns are the axes from the one that the argument names.
FailureOr<Value> asMatrix(Node &node, Value value, StringRef argument) {
  const int64_t axis = TRY(node.axis(node.integer(argument, 1), rankOf(value)));
  const SizesRef shape = shapeOf(value);
  return node.reshape(value, {countOf(shape.take_front(axis)), countOf(shape.drop_front(axis))});
}

FailureOr<Values> fullyConnected(Node &node, bool rowPerOutput) {
  const int64_t axis = TRY(node.axis(node.integer("axis", 1), rankOf(node.in(0))));
  const Value input = TRY(asMatrix(node, node.in(0), "axis"));
  const Value weight = TRY(asMatrix(node, node.in(1), "axis_w"));
  const int64_t outputs = shapeOf(weight)[rowPerOutput ? 0 : 1];
  if (shapeOf(weight)[rowPerOutput ? 1 : 0] != shapeOf(input)[1])
    return node.misfit("weight", node.in(1), node.in(0));
  if (countOf(shapeOf(node.in(2))) != outputs)
    return node.decline("its bias does not have one value for each output");
  Sizes shape(shapeOf(node.in(0)));
  shape.truncate(axis);
  shape.push_back(outputs);
  return Values{
      node.reshape(node.onnx("Gemm", {input, weight, node.reshape(node.in(2), {outputs})},
                             {shapeOf(input)[0], outputs}, {{"transB", int64_t{rowPerOutput}}}),
                   shape)};
}

/// Of matrices, or stacks of them. Each is first transposed if its argument says so.
FailureOr<Values> multiply(Node &node, Value left, Value right) {
  for (auto [value, argument] : {std::pair{&left, "trans_a"}, {&right, "trans_b"}}) {
    Sizes axes = llvm::to_vector(llvm::seq(rankOf(*value)));
    if (axes.size() < 2)
      return node.decline("one of its inputs is not a matrix");
    if (node.flag(argument))
      std::swap(axes.end()[-1], axes.end()[-2]);
    *value = node.transpose(*value, axes);
  }
  const SizesRef a = shapeOf(left), b = shapeOf(right);
  std::optional<Sizes> shape = broadcastShape({a.drop_back(2), b.drop_back(2)});
  if (!shape || a.back() != b.end()[-2])
    return node.misfit("second factor", node.in(1), node.in(0));
  shape->append({a.end()[-2], b.back()});
  return Values{node.onnx("MatMul", {left, right}, *shape)};
}

FailureOr<Values> matMul(Node &node) {
  return multiply(node, TRY(asMatrix(node, node.in(0), "axis_a")),
                  TRY(asMatrix(node, node.in(1), "axis_b")));
}

/// Whether each input after the first has one value for each channel.
LogicalResult checkPerChannel(Node &node) {
  const SizesRef shape = shapeOf(node.in(0));
  for (const Value values : node.op->getOperands().drop_front())
    if (shape.size() < 2 ||
        shapeOf(values) != SizesRef(node.channelsLast() ? shape.back() : shape[1]))
      return node.misfit("list of values by channel", values, node.in(0));
  return success();
}

/// A list of values by channel, in a shape that broadcasts over the input.
Value alongChannels(Node &node, Value values) {
  Sizes shape(shapeOf(values));
  if (!node.channelsLast())
    shape.resize(rankOf(node.in(0)) - 1, 1);
  return node.reshape(values, shape);
}

FailureOr<Values> normalization(Node &node, StringRef type) {
  TRY(checkPerChannel(node));
  Values operands(node.op->getOperands());
  operands[0] = node.toOnnxOrder(operands[0]);
  return Values{
      node.toOwnOrder(node.map(type, operands, {{"epsilon", node.real("epsilon", 1e-5F)}}))};
}

FailureOr<Values> spatialBn(Node &node) {
  node.expect(node.flag("is_test"), inTraining);
  return normalization(node, "BatchNormalization");
}

FailureOr<Values> affineChannel(Node &node) {
  TRY(checkPerChannel(node));
  const Value scaled = node.map("Mul", {node.in(0), alongChannels(node, node.in(1))});
  return Values{node.map("Add", {scaled, alongChannels(node, node.in(2))})};
}

FailureOr<Values> pRelu(Node &node) {
  if (countOf(shapeOf(node.in(1))) == 1)
    return Values{node.map("PRelu", {node.in(0), node.reshape(node.in(1), {})})};
  TRY(checkPerChannel(node));
  return Values{node.map("PRelu", {node.in(0), alongChannels(node, node.in(1))})};
}

FailureOr<Values> localResponse(Node &node) {
  const int64_t size = node.integer("size", 0);
  if (size < 1 || size % 2 == 0 || rankOf(node.in(0)) != 4)
    return node.decline("it needs an odd size and an input of rank 4");
  return Values{node.toOwnOrder(node.map("LRN", node.toOnnxOrder(node.in(0)),
                                         {{"size", size},
                                          {"alpha", node.real("alpha", 0)},
                                          {"beta", node.real("beta", 0)},
                                          {"bias", node.real("bias", 1)}}))};
}

FailureOr<Values> softmax(Node &node) {
  const Value rows = TRY(asMatrix(node, node.in(0), "axis"));
  return Values{node.reshape(node.map("Softmax", rows, {{"axis", 1}}), shapeOf(node.in(0)))};
}

FailureOr<Values> dropout(Node &node) {
  node.expect(node.flag("is_test") || node.real("ratio", 0.5F) == 0, inTraining);
  return Values{node.in(0)};
}

} // namespace

void addLayerRules(Rules &rules) {
  const KnownAttributes flattening{"axis", "axis_w"};
  rules["FC"] = {3, 3, [](Node &node) { return fullyConnected(node, true); }, true, flattening};
  rules["FCTransposed"] = {3, 3, [](Node &node) { return fullyConnected(node, false); }, true,
                           flattening};
  rules["MatMul"] = {2, 2, matMul, true, {"axis_a", "axis_b", "trans_a", "trans_b"}};
  rules["BatchMatMul"] = {2,
                          2,
                          [](Node &node) { return multiply(node, node.in(0), node.in(1)); },
                          true,
                          {"broadcast", "trans_a", "trans_b"}};
  // Only training reads the momentum and the number of batches.
  rules["SpatialBN"] = {
      5, 5, spatialBn, true, {"epsilon", "momentum", "num_batches", atDefault("spatial", 1)}};
  rules["InstanceNorm"] = {3,
                           3,
                           [](Node &node) { return normalization(node, "InstanceNormalization"); },
                           true,
                           {"epsilon"}};
  rules["AffineChannel"] = {3, 3, affineChannel, true, {"is_learnable"}};
  rules["PRelu"] = {2, 2, pRelu, true};
  rules["LRN"] = {1, 1, localResponse, true, {"alpha", "beta", "bias", "size"}};
  rules["Softmax"] = {1, 1, softmax, true, {"axis"}};
  rules["Dropout"] = {1, 1, dropout, true, {"ratio"}};
}

} // namespace stepwell::caffe2
