// Bodies, in standard operators, for those that ONNX Runtime's optimizer and quantizer write.
#include "core/engine/upstream/onnx/Definitions.h"

#include "core/engine/upstream/onnx/Body.h"
#include "core/engine/upstream/onnx/Opsets.h"

#include <functional>
#include <map>

namespace stepwell {
namespace {

using Name = std::string;
using Names = Body::Names;
using Definition = std::function<Names(Body &)>;
using onnx::MakeAttribute;
constexpr auto f32 = onnx::TensorProto::FLOAT;

/// The second may be omitted.
Name plus(Body &b, const Name &value, const Name &other) {
  return other.empty() ? value : b("Add", {value, other});
}

Name times(Body &b, const Name &value, double factor) {
  return factor == 1 ? value : b("Mul", {value, b.constant(factor, value)});
}

// What the optimizer fuses.

Name activated(Body &b, const Name &value, const std::vector<float> &parameters) {
  const std::string kind = b.text("activation", "Identity");
  if (kind == "Clip" && parameters.size() == 2)
    return b(kind, {value, b.constant(parameters[0], value), b.constant(parameters[1], value)});
  Body::Attributes attributes;
  for (const float parameter : parameters)
    attributes.push_back(MakeAttribute(attributes.empty() ? "alpha"
                                       : kind == "Selu"   ? "gamma"
                                                          : "beta",
                                       parameter));
  b.require(kind != "Clip");
  return b(kind, {value}, attributes);
}

Names fusedConv(Body &b) {
  const Name sums = b("Conv", {b.in(0), b.in(1), b.in(2)},
                      b.own({"auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"}));
  return {activated(b, plus(b, sums, b.in(3)), b.numbers("activation_params"))};
}

Names fusedGemm(Body &b) {
  std::vector<float> parameters;
  for (const auto &given : b.own({"activation_alpha", "activation_beta", "activation_gamma"}))
    parameters.push_back(given.f());
  return {activated(
      b, b("Gemm", {b.in(0), b.in(1), b.in(2)}, b.own({"alpha", "beta", "transA", "transB"})),
      parameters)};
}

Names fusedMatMul(Body &b) {
  b.require(b.integer("transBatchA", 0) == 0 && b.integer("transBatchB", 0) == 0);
  auto operand = [&](int position, const char *flag) {
    return b.integer(flag, 0) == 0 ? b.in(position)
                                   : b("Einsum", {b.in(position)},
                                       {MakeAttribute("equation", std::string("...ij->...ji"))});
  };
  return {
      times(b, b("MatMul", {operand(0, "transA"), operand(1, "transB")}), b.number("alpha", 1))};
}

Definition gelu(const std::string &approximation) {
  return [=](Body &b) -> Names {
    return {b("Gelu", {plus(b, b.in(0), b.in(1))}, {MakeAttribute("approximate", approximation)})};
  };
}

Name layerNorm(Body &b, const Name &input, const Name &scale, const Name &bias, float epsilon,
               int64_t axis = -1) {
  return b("LayerNormalization", {input, scale, bias},
           {named("axis", axis), MakeAttribute("epsilon", b.number("epsilon", epsilon))});
}

/// Over the last axis, in f32.
Name rmsNorm(Body &b, const Name &input, const Name &scale, float epsilon) {
  const Name wide = b.cast(input, f32);
  const Name mean = b("ReduceMean", {b("Mul", {wide, wide}), b.list({-1})});
  const Name root = b("Sqrt", {b("Add", {mean, b.constant(b.number("epsilon", epsilon), mean)})});
  return b("CastLike", {b("Mul", {b("Div", {wide, root}), b.cast(scale, f32)}), scale});
}

Definition skipNorm(bool centres) {
  return [=](Body &b) -> Names {
    const Name sum = plus(b, b("Add", {b.in(0), b.in(1)}), b.in(centres ? 4 : 3));
    return {centres ? layerNorm(b, sum, b.in(2), b.in(3), 1e-12F)
                    : rmsNorm(b, sum, b.in(2), 1e-12F),
            "", "", sum};
  };
}

Names embedAndNormalize(Body &b) {
  enum Input : uint8_t {
    Words,
    Segments,
    WordTable,
    PositionTable,
    SegmentTable,
    Scale,
    Bias,
    Mask,
    Positions
  };
  b.integer("mask_index_type", 0);
  const Name length = b("Shape", {b.in(Words)}, {named("start", 1)});
  const Name positions = b.in(Positions).empty()
                             ? b("Slice", {b.in(PositionTable), b.list({0}), length})
                             : b("Gather", {b.in(PositionTable), b.in(Positions)});
  Name sum = b("Add", {b("Gather", {b.in(WordTable), b.in(Words)}), positions});
  if (!b.in(Segments).empty())
    sum = b("Add", {sum, b("Gather", {b.in(SegmentTable), b.in(Segments)})});
  const Name kept =
      b.in(Mask).empty()
          ? times(b, b.in(Words), 0)
          : b("CastLike", {b("Equal", {b.in(Mask), b.constant(1, b.in(Mask))}), b.in(Mask)});
  return {layerNorm(b, sum, b.in(Scale), b.in(Bias), 1e-12F),
          b("ReduceSum", {kept, b.list({1})}, {named("keepdims", 0)}), sum};
}

// What the quantizer writes. A quantized input is followed by its scale and its zero point.

Name real(Body &b, int input) {
  return b("DequantizeLinear", {b.in(input), b.in(input + 1), b.in(input + 2)});
}

/// Without a zero point, the result has the type of `like`.
Name requantized(Body &b, const Name &value, int scale, const Name &like) {
  return b("QuantizeLinear",
           {value, b.in(scale), b.in(scale + 1).empty() ? b.constant(0, like) : b.in(scale + 1)});
}

/// The float operator, between a dequantization of each operand and a quantization.
Definition inFloat(const std::string &op, int operands, const Names &attributes = {}) {
  return [=](Body &b) -> Names {
    b.require(b.integer("channels_last", 0) == 0);
    Names inputs;
    for (int operand = 0; operand < operands; ++operand)
      inputs.push_back(real(b, 3 * operand));
    return {requantized(b, b(op, inputs, b.own(attributes)), 3 * operands, b.in(0))};
  };
}

Names quantizedSoftmax(Body &b) {
  // Before opset 13, a softmax takes all axes from its own on as one.
  const int64_t axis = b.integer("axis", -1);
  const Name input = real(b, 0);
  const Name result =
      b.integer("opset", 13) >= 13
          ? b("Softmax", {input}, {named("axis", axis)})
          : b("Reshape",
              {b("Softmax", {b("Flatten", {input}, {named("axis", axis)})}, {named("axis", -1)}),
               b("Shape", {input})});
  return {requantized(b, result, 3, b.in(0))};
}

Names quantizedConcat(Body &b) {
  Names parts;
  for (int input = 2; input < b.node.input_size(); input += 3)
    parts.push_back(real(b, input));
  return {requantized(b, b("Concat", parts, b.own({"axis"})), 0, b.in(2))};
}

Names quantizedGemm(Body &b) {
  auto operand = [&](int input, const char *flag) {
    return b.integer(flag, 0) == 0 ? b.in(input) : b("Transpose", {b.in(input)});
  };
  const Name sums =
      plus(b, b("MatMulInteger", {operand(0, "transA"), operand(3, "transB"), b.in(2), b.in(5)}),
           b.in(6));
  const Name result =
      b("Mul", {b.cast(sums, f32), times(b, b("Mul", {b.in(1), b.in(4)}), b.number("alpha", 1))});
  return {b.in(7).empty() ? result : requantized(b, result, 7, b.in(0))};
}

/// Each of the two has a scale and a zero point, in that order.
Name integerProduct(Body &b, const Names &left, const Names &right, const Name &bias) {
  const Name sums = b("MatMulInteger", {left[0], right[0], left[2], right[2]});
  return plus(b, b("Mul", {b("CastLike", {sums, right[1]}), b("Mul", {left[1], right[1]})}), bias);
}

Names dynamicProduct(Body &b) {
  const Name input = b.in(0), zero = b.constant(0, input);
  const Name least = b("Min", {b("ReduceMin", {input}, {named("keepdims", 0)}), zero});
  const Name span =
      b("Sub", {b("Max", {b("ReduceMax", {input}, {named("keepdims", 0)}), zero}), least});
  const Name scale = b("Where", {b("Equal", {span, zero}), b.constant(1, input),
                                 b("Div", {span, b.constant(255, input)})});
  const Name offset = b("QuantizeLinear", {b("Neg", {least}), scale});
  return {integerProduct(b, {b("QuantizeLinear", {input, scale, offset}), scale, offset},
                         {b.in(1), b.in(2), b.in(3)}, b.in(4))};
}

/// Rows of f32, from bytes that each hold several numbers, the lowest first.
Name unpacked(Body &b, const Name &bytes, int64_t bits, int64_t rows) {
  std::vector<int64_t> places;
  for (int64_t shift = 0; shift < 8; shift += bits)
    places.push_back(int64_t{1} << shift);
  const Name apart =
      b("Div", {b.cast(b("Reshape", {bytes, b.list({-1, 1})}), f32), b.cast(b.list(places), f32)});
  const Name shifted = b("Floor", {b("Reshape", {apart, b.list({rows, -1})})});
  const Name higher = b("Floor", {times(b, shifted, 1.0 / (1 << bits))});
  return b("Sub", {shifted, times(b, higher, 1 << bits)});
}

Names fewBitsProduct(Body &b) {
  const int64_t depth = b.integer("K", 0), width = b.integer("N", 0), bits = b.integer("bits", 4),
                block = b.integer("block_size", 0);
  // The level lets a runtime round the input too. None is obliged to.
  b.integer("accuracy_level", 0);
  if (depth <= 0 || width <= 0 || block <= 0 || (bits != 2 && bits != 4 && bits != 8)) {
    b.require(false);
    return {};
  }
  const int64_t blocks = (depth + block - 1) / block;
  auto first = [&](int64_t count, const Name &rows) {
    return b("Slice", {rows, b.list({0}), b.list({count}), b.list({1})});
  };
  auto byBlock = [&](const Name &numbers) {
    return b("Reshape", {numbers, b.list({width, blocks, -1})});
  };
  const Name stored = byBlock(unpacked(b, b.in(1), bits, width));
  Name zeros;
  if (b.in(3).empty()) {
    zeros = b.constant(1 << (bits - 1), stored);
  } else if (const int32_t type = b.typeOf(3); type == onnx::TensorProto::UINT8) {
    zeros = byBlock(first(blocks, unpacked(b, b.in(3), bits, width)));
  } else {
    // Zero points that are floats are not packed.
    b.require(type == f32 || type == onnx::TensorProto::FLOAT16 ||
              type == onnx::TensorProto::BFLOAT16);
    zeros = byBlock(b.cast(b.in(3), f32));
  }
  const Name scaled =
      b("Mul", {b("CastLike", {b("Sub", {stored, zeros}), b.in(2)}), byBlock(b.in(2))});
  const Name weights = first(depth, b("Reshape", {scaled, b.list({width, -1})}));
  return {plus(b, b("MatMul", {b.in(0), b("Transpose", {weights})}), b.in(5))};
}

Names gatherQuantized(Body &b) {
  // A table of uint8 holds several numbers in each byte, which DequantizeLinear would not unpack.
  const int32_t type = b.in(0).empty() ? onnx::TensorProto::UNDEFINED : b.typeOf(0);
  b.require(b.integer("bits", 4) == 4 &&
            (type == onnx::TensorProto::INT4 || type == onnx::TensorProto::UINT4));
  const Name table = b("DequantizeLinear", {b.in(0), b.in(2), b.in(3)},
                       {named("axis", b.integer("quantize_axis", 1)),
                        named("block_size", b.integer("block_size", 128))});
  return {b("Gather", {table, b.in(1)}, {named("axis", b.integer("gather_axis", 0))})};
}

Definition sameAs(const std::string &op, const Names &attributes) {
  return [=](Body &b) -> Names {
    Names inputs;
    for (int input = 0; input < b.node.input_size(); ++input)
      inputs.push_back(b.in(input));
    return {b(op, inputs, b.own(attributes))};
  };
}

const std::map<std::string, Definition> &definitions() {
  static const std::map<std::string, Definition> table{
      {"com.microsoft.FusedConv", fusedConv},
      {"com.microsoft.FusedGemm", fusedGemm},
      {"com.microsoft.FusedMatMul", fusedMatMul},
      {"com.microsoft.Gelu", gelu("none")},
      {"com.microsoft.BiasGelu", gelu("none")},
      {"com.microsoft.FastGelu", gelu("tanh")},
      {"com.microsoft.QuickGelu",
       [](Body &b) -> Names {
         return {b("Mul", {b.in(0), b("Sigmoid", {times(b, b.in(0), b.number("alpha", 1.702F))})})};
       }},
      // The optimizer writes this one into the standard domain.
      {"SimplifiedLayerNormalization",
       [](Body &b) -> Names {
         b.require(b.integer("stash_type", f32) == f32 && b.integer("axis", -1) == -1);
         return {rmsNorm(b, b.in(0), b.in(1), 1e-5F)};
       }},
      {"com.microsoft.SkipLayerNormalization", skipNorm(true)},
      {"com.microsoft.SkipSimplifiedLayerNormalization", skipNorm(false)},
      {"com.microsoft.EmbedLayerNormalization", embedAndNormalize},
      {"com.microsoft.GridSample", sameAs("GridSample", {"align_corners", "mode", "padding_mode"})},
      {"com.microsoft.QuantizeLinear", sameAs("QuantizeLinear", {"axis"})},
      {"com.microsoft.DequantizeLinear", sameAs("DequantizeLinear", {"axis"})},
      {"com.microsoft.QLinearAdd", inFloat("Add", 2)},
      {"com.microsoft.QLinearMul", inFloat("Mul", 2)},
      {"com.microsoft.QLinearSigmoid", inFloat("Sigmoid", 1)},
      {"com.microsoft.QLinearLeakyRelu", inFloat("LeakyRelu", 1, {"alpha"})},
      {"com.microsoft.QLinearGlobalAveragePool", inFloat("GlobalAveragePool", 1)},
      {"com.microsoft.QLinearAveragePool",
       inFloat("AveragePool", 1,
               {"auto_pad", "ceil_mode", "count_include_pad", "kernel_shape", "pads", "strides"})},
      {"com.microsoft.QLinearSoftmax", quantizedSoftmax},
      {"com.microsoft.QLinearConcat", quantizedConcat},
      {"com.microsoft.QGemm", quantizedGemm},
      {"com.microsoft.MatMulIntegerToFloat",
       [](Body &b) -> Names {
         return {
             integerProduct(b, {b.in(0), b.in(2), b.in(4)}, {b.in(1), b.in(3), b.in(5)}, b.in(6))};
       }},
      {"com.microsoft.DynamicQuantizeMatMul", dynamicProduct},
      {"com.microsoft.MatMulNBits", fewBitsProduct},
      {"com.microsoft.GatherBlockQuantized", gatherQuantized},
  };
  return table;
}

const Definition *definitionFor(const onnx::NodeProto &node) {
  const auto found = definitions().find(
      (isStandardDomain(node.domain()) ? "" : node.domain() + ".") + node.op_type());
  return found == definitions().end() ? nullptr : &found->second;
}

} // namespace

bool hasOwnDefinition(const onnx::NodeProto &node) { return definitionFor(node) != nullptr; }

std::optional<onnx::FunctionProto> ownDefinitionOf(const onnx::NodeProto &node,
                                                   const std::vector<onnx::TypeProto> &inputs) {
  Body body(node, inputs);
  return hasOwnDefinition(node) ? body.finish((*definitionFor(node))(body)) : std::nullopt;
}

} // namespace stepwell
