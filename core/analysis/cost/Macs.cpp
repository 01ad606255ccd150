// The multiply-accumulates of one op. To count a new op, add a row to `rules`.
#include "core/analysis/cost/Macs.h"

#include "core/ir/Types.h"

#include <set>

namespace stepwell::cost {
namespace {

struct Site {
  const Program &program;
  uint32_t op;

  Shape in(int position) const { return program.shape(program.operand(op, position)); }
  /// On memrefs, an op's result is its last operand.
  Shape out() const {
    const proto::Op &row = program.op(op);
    return row.result_count() > 0 ? program.shape(row.first_value()) : in(-1);
  }
  std::string_view attribute(std::string_view name) const { return program.attribute(op, name); }
  bool flag(std::string_view name) const { return attribute(name) == "true"; }
};

/// Either of two sizes that must be equal may be the one that is known.
Figure surer(Figure a, Figure b) { return a.trust <= b.trust ? a : b; }

/// Each element of the result takes all of the filter but its axis of output channels.
template <int OutputAxis> Figure filtered(const Site &s) {
  return s.out().elements() * s.in(1).elementsWithout(OutputAxis);
}

template <int FirstAxis> Figure depthwise(const Site &s) {
  return s.out().elements() * s.in(1).size(FirstAxis) * s.in(1).size(FirstAxis + 1);
}

/// Each element of the input meets all of the filter but its last axis, of input channels.
template <int Input> Figure transposed(const Site &s) {
  return s.in(Input).elements() * s.in(1).elementsWithout(-1);
}

template <int Operand, int Axis> Figure summedOver(const Site &s) {
  return s.out().elements() * s.in(Operand).size(Axis);
}

Figure matrixProduct(const Site &s) {
  const bool left = s.flag("transpose_a") || s.flag("adj_x");
  const bool right = s.flag("transpose_b") || s.flag("adj_y");
  return s.out().elements() * surer(s.in(0).size(left ? -2 : -1), s.in(1).size(right ? -1 : -2));
}

/// Every step of every sequence goes through each matrix once.
Figure lstm(const Site &s) {
  Figure matrices;
  for (const int position : {1, 2, 3, 4, 5, 6, 7, 8, 16})
    if (s.in(position).rank() == 2)
      matrices += s.in(position).elements();
  return s.in(0).elementsWithout(-1) * matrices;
}

Figure onnxRecurrence(const Site &s) {
  Figure matrices = s.in(1).elements();
  matrices += s.in(2).elements();
  return s.in(0).elementsWithout(-1) * matrices;
}

Figure einsum(const Site &s) {
  std::string equation =
      unquoted(s.attribute(s.attribute("equation").empty() ? "einsum_config" : "equation"));
  std::erase(equation, ' ');
  const size_t comma = equation.find(','), arrow = equation.find("->");
  if (comma == std::string::npos)
    return {};
  // With more than two operands, the count depends on the order of the products.
  if (arrow == std::string::npos || arrow < comma || equation.rfind(',') != comma)
    return Figure::unknown();
  const std::string left = equation.substr(0, comma);
  const std::string right = equation.substr(comma + 1, arrow - comma - 1);
  // Letters behind an ellipsis count from the end.
  auto size = [&](int operand, const std::string &letters, size_t at) {
    const auto axis = static_cast<int64_t>(at);
    return s.in(operand).size(letters.find('.') < at ? axis - std::ssize(letters) : axis);
  };
  Figure count = s.out().elements();
  for (size_t at = 0; at < left.size(); ++at)
    if (const size_t other = right.find(left[at]);
        std::isalpha(static_cast<unsigned char>(left[at])) && other != std::string::npos &&
        equation.find(left[at], arrow) == std::string::npos)
      count = count * surer(size(0, left, at), size(1, right, other));
  return count;
}

Figure hloConvolution(const Site &s) {
  const std::string_view layout = s.attribute("dimension_numbers");
  const size_t kernel = layout.find("]x[");
  if (kernel == std::string_view::npos)
    return Figure::unknown();
  const std::vector<std::string_view> axes = listItems(layout.substr(kernel + 2));
  return s.out().elements() * s.in(1).elementsWithout(std::ranges::find(axes, "o") - axes.begin());
}

Figure hloDotGeneral(const Site &s) {
  const std::string_view numbers = s.attribute("dot_dimension_numbers");
  const size_t open = std::min(numbers.find('<'), numbers.size());
  Figure count = s.out().elements();
  for (const int64_t axis :
       integersIn(dictionaryValue(numbers.substr(open), "lhs_contracting_dimensions")))
    count = count * s.in(0).size(axis);
  return count;
}

/// The labels read b01f_01io->b01f, with the filter's in the middle.
Figure xlaConvolution(const Site &s) {
  const std::string_view labels = s.attribute("dim_labels");
  const size_t filter = labels.find('_') + 1;
  return s.out().elements() *
         s.in(1).elementsWithout(static_cast<int64_t>(labels.find('o', filter) - filter));
}

Figure xlaDot(const Site &s) {
  Figure count = s.out().elements();
  for (const int64_t axis : integersIn(s.attribute("lhs_contracting_dims")))
    count = count * s.in(0).size(axis);
  return count;
}

/// The name ends in the filter's layout, as in conv_2d_nhwc_hwcf.
Figure linalgConvolution(const Site &s) {
  std::string_view name = s.program.name(s.op);
  if (name.ends_with("_q"))
    name.remove_suffix(2);
  const std::string_view layout = name.substr(name.rfind('_') + 1);
  if (layout.ends_with('d'))
    return s.out().elements() * s.in(1).elements();
  const std::string_view summed = name.starts_with("linalg.depthwise") ? "dhw" : "dhwc";
  Figure count = s.out().elements();
  for (int axis = 0; axis < std::ssize(layout); ++axis)
    if (summed.find(layout[axis]) != std::string_view::npos)
      count = count * s.in(1).size(axis);
  return count;
}

/// Each loop takes its size from an operand that it indexes directly.
Figure iterations(const Site &s) {
  std::map<std::string_view, Figure> loops;
  int operand = 0;
  for (const std::string_view map : listItems(s.attribute("indexing_maps"))) {
    const size_t arrow = map.find("-> ");
    if (arrow == std::string_view::npos)
      return Figure::unknown();
    for (const std::string_view loop : listItems(map.substr(map.find('('))))
      loops.emplace(loop, Figure::unknown());
    const Shape shape = s.in(operand++);
    int axis = 0;
    for (const std::string_view index : listItems(map.substr(arrow + 3))) {
      if (const auto loop = loops.find(index); loop != loops.end())
        loop->second = surer(loop->second, shape.size(axis));
      ++axis;
    }
  }
  Figure count{1};
  for (const auto &[loop, size] : loops)
    count = count * size;
  return count;
}

/// The values to which the op adds a product.
std::vector<uint32_t> sumsOf(const Program &program, uint32_t op) {
  if (program.is(op, "math.fma vector.fma"))
    return {program.operand(op, 2)};
  std::vector<uint32_t> sums;
  if (program.is(op, "arith.addf arith.addi complex.add"))
    for (const int side : {0, 1}) {
      uint32_t product = program.definer(program.operand(op, side));
      if (product != noIndex && program.is(product, "arith.ext*"))
        product = program.definer(program.operand(product, 0));
      if (product != noIndex && program.is(product, "arith.mulf arith.muli complex.mul"))
        sums.push_back(program.operand(op, 1 - side));
    }
  return sums;
}

Figure linalgGeneric(const Site &s) {
  const Program &program = s.program;
  if (s.attribute("iterator_types").find("reduction") == std::string_view::npos)
    return {};
  Figure products;
  for (uint32_t op = s.op + 1; op < program.op(s.op).end(); ++op)
    if (std::ranges::count_if(sumsOf(program, op),
                              [&](uint32_t sum) { return program.definer(sum) == noIndex; }) > 0)
      products += {1};
  return products * iterations(s);
}

/// Whether a loop around the store comes back to the same element: its index has no part in it.
bool revisits(const Program &program, uint32_t store) {
  const auto &operands = program.op(store).operands();
  std::vector<uint32_t> open(operands.begin() + 1, operands.end());
  std::set<uint32_t> reached;
  while (!open.empty()) {
    const uint32_t value = open.back();
    open.pop_back();
    const auto &sources = program.op(valueAt(program.snapshot, value).owner()).operands();
    if (reached.insert(value).second)
      open.insert(open.end(), sources.begin(), sources.end());
  }
  for (uint32_t loop = store; loop != 0; loop = parentOf(program.op(loop)))
    if (program.is(loop, "affine.for scf.for") &&
        !reached.contains(program.argumentsOf({loop}).front()))
      return true;
  return false;
}

/// In a loop nest, a product counts if it is added to a sum that a loop carries or keeps in memory.
Figure accumulation(const Site &s) {
  const Program &program = s.program;
  auto accumulates = [&](uint32_t sum) {
    // An unrolled loop adds several products in a row.
    for (uint32_t before = program.definer(sum);
         before != noIndex && !sumsOf(program, before).empty(); before = program.definer(sum))
      sum = sumsOf(program, before).front();
    const uint32_t load = program.definer(sum);
    if (load == noIndex)
      return program.is(valueAt(program.snapshot, sum).owner(), "affine.for scf.for") &&
             valueType(program.snapshot, sum) != "index";
    if (!program.is(load, "affine.load memref.load vector.load vector.transfer_read"))
      return false;
    return std::ranges::any_of(program.users(program.operand(load, 0)), [&](uint32_t store) {
      return store > s.op && program.op(store).parent() == program.op(s.op).parent() &&
             program.is(store, "*.store vector.transfer_write") && revisits(program, store);
    });
  };
  return std::ranges::any_of(sumsOf(program, s.op), accumulates) ? s.out().elements() : Figure{};
}

struct Rule {
  std::string_view ops;
  /// Null for ops that multiply in a way that is not known.
  Figure (*count)(const Site &);
};

/// The first row that matches counts. An op that matches none has no multiply-accumulates.
constexpr Rule rules[]{
    {"tf.Conv2D tf.Conv3D tf._FusedConv2D tfl.conv_3d", filtered<-1>},
    {"tfl.conv_2d tosa.conv2d tosa.conv3d", filtered<0>},
    {"tf.DepthwiseConv2dNative tosa.depthwise_conv2d", depthwise<0>},
    {"tfl.depthwise_conv_2d", depthwise<1>},
    {"tf.Conv2DBackpropInput tf.Conv3DBackpropInputV2 tfl.transpose_conv tfl.conv_3d_transpose",
     transposed<2>},
    {"tosa.transpose_conv2d", transposed<0>},
    {"tf.MatMul tf._FusedMatMul tf.BatchMatMul* tfl.batch_matmul tosa.matmul", matrixProduct},
    {"tfl.fully_connected tosa.fully_connected", summedOver<1, -1>},
    {"tfl.unidirectional_sequence_lstm tfl.lstm", lstm},
    {"tf.Einsum tf.XlaEinsum *hlo.einsum onnx.Einsum", einsum},
    {"hlo.convolution", xlaConvolution},
    {"caffe2.*ConvTranspose onnx.ConvTranspose",
     [](const Site &s) { return s.in(0).elements() * s.in(1).elementsWithout(0); }},
    {"caffe2.*Conv caffe2.*ConvRelu caffe2.Conv*D onnx.Conv onnx.ConvInteger", filtered<0>},
    {"onnx.QLinearConv",
     [](const Site &s) { return s.out().elements() * s.in(3).elementsWithout(0); }},
    {"onnx.MatMul onnx.MatMulInteger onnx.QLinearMatMul", summedOver<0, -1>},
    {"onnx.RNN onnx.GRU onnx.LSTM", onnxRecurrence},
    {"caffe2.*FC caffe2.FCTransposed caffe2.MatMul onnx.Gemm",
     [](const Site &s) { return s.in(0).elements() * s.out().size(-1); }},
    {"caffe2.BatchMatMul",
     [](const Site &s) {
       return s.out().elements() * s.in(0).size(s.attribute("trans_a").starts_with('1') ? -2 : -1);
     }},
    {"caffe2.*FC* caffe2.*LSTM* caffe2.*GRU* caffe2.Recurrent* caffe2.If caffe2.While", nullptr},
    {"onnx.*Attention* onnx.*Conv* onnx.*MatMul* onnx.*Gemm* onnx.*LSTM* onnx.*FT onnx.Det",
     nullptr},
    {"hlo.dot", xlaDot},
    {"*hlo.convolution *hlo.dynamic_conv", hloConvolution},
    {"*hlo.dot_general", hloDotGeneral},
    {"linalg.matmul linalg.batch_matmul linalg.contract",
     [](const Site &s) {
       return s.attribute("indexing_maps").empty() ? matrixProduct(s) : iterations(s);
     }},
    {"*hlo.dot linalg.dot linalg.*matvec linalg.*vecmat linalg.quantized_*matmul "
     "linalg.*matmul_transpose_b",
     summedOver<0, -1>},
    {"linalg.*matmul_transpose_a", summedOver<0, -2>},
    {"linalg.conv_* linalg.depthwise_conv_*", linalgConvolution},
    {"linalg.generic", linalgGeneric},
    {"arith.addf arith.addi complex.add math.fma vector.fma", accumulation},
    {"tf.*Conv tf.*Conv2* tf.*Conv3* tf.XlaConv* tf.XlaDot* tf.*MatMul* tf.*LSTM* tf.*RNN* "
     "tf.*GRU* "
     "tf.*FFT* tf.Matrix*Solve* tf.MatrixInverse tf.Cholesky tf.XlaCallModule tf.*PyFunc* "
     "tfl.*lstm tfl.*rnn tfl.svdf tfl.custom* *fft* *hlo.custom*call *hlo.cholesky "
     "*hlo.triangular*solve tosa.custom linalg.*matmul* linalg.*mmt4d vector.contract "
     "vector.outerproduct vhlo.*",
     nullptr},
};

} // namespace

OwnMacs macsOf(const Program &program, uint32_t op) {
  for (const Rule &rule : rules)
    if (program.is(op, rule.ops))
      return rule.count ? OwnMacs{rule.count({program, op})} : OwnMacs{Figure::unknown(), true};
  return {};
}

} // namespace stepwell::cost
