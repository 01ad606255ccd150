// What matters about each kind of op: its category, its operands' roles and its attributes.
#include "core/analysis/graph/OpTable.h"

#include "core/base/Text.h"
#include "core/ir/ShortForms.h"

#include <array>

namespace stepwell {
namespace {

using enum OpCategory;

constexpr std::string_view window =
    "ksize kernel* filter_* window_dimensions stride* window_strides padding explicit_paddings pad "
    "pads auto_pad *dilation* *group* depth_multiplier ceil_mode data_format order "
    "fused_activation_function";
constexpr std::string_view norm = "epsilon axis feature_index is_training data_format size alpha "
                                  "beta bias radius depth_radius fused_activation_function";

constexpr std::array table{
    OpEntry{"tf.conv?dbackpropinput*", Layer, "shape filter input", window},
    OpEntry{"tfl.transposeconv tfl.conv3dtranspose", Layer, "shape filter input bias", window},
    OpEntry{"linalg.*conv?d*q", Layer, "input filter input_zp filter_zp", window},
    OpEntry{"onnx.qlinearconv", Layer,
            "input input_scale input_zp filter filter_scale filter_zp scale zp bias", window},
    OpEntry{"onnx.convinteger", Layer, "input filter input_zp filter_zp", window},
    OpEntry{"*.conv *.dynamicconv *conv?d* *.convolution *.convtranspose", Layer,
            "input filter bias", window},
    OpEntry{"tfl.fullyconnected caffe2.fc", Layer, "input weights bias"},
    OpEntry{"onnx.gemm", Layer, "lhs rhs bias"},
    OpEntry{"onnx.qlinearmatmul", Layer, "lhs lhs_scale lhs_zp rhs rhs_scale rhs_zp scale zp"},
    OpEntry{"*matmul* *.dot *.dotgeneral *.einsum *.matvec *.vecmat *.contract", Layer, "lhs rhs"},
    OpEntry{"onnx.lstm onnx.gru onnx.rnn", Layer,
            "input weights recurrence bias lengths initial_h initial_c peepholes"},
    OpEntry{"*lstm* *rnn* tfl.svdf *.attention", Layer},
    OpEntry{"*.biasadd", Elementwise, "input bias"},

    OpEntry{"*batchnorm* caffe2.spatialbn", Normalization, "input scale offset mean variance",
            norm},
    OpEntry{"*normalization *.lrn *norm", Normalization, "input scale offset", norm},
    OpEntry{"*.prelu", Activation, "input slope"},
    OpEntry{
        "*relu* *.elu *.selu *.celu *.gelu *sigmoid *.logistic *.tanh *softmax *swish *.softplus "
        "*.softsign *.mish",
        Activation},
    OpEntry{"*hlo.clamp", Activation, "min input max"},
    OpEntry{"*.clip *.clipbyvalue *.clamp", Activation, "input min max"},

    OpEntry{"*hlo.reducewindow", Reduction, "input init", window},
    OpEntry{"linalg.pooling*", Reduction, "input window", window},
    OpEntry{"*pool*", Reduction, "input", window},
    OpEntry{"tf.sum tf.mean tf.max tf.min tf.prod tf.all tf.any tfl.sum tfl.mean tfl.reduce* "
            "onnx.reduce* *.argmax *.argmin *.cumsum",
            Reduction, "input axes"},
    OpEntry{"*hlo.reduce", Reduction, "input init"},
    OpEntry{"*reduc*", Reduction},
    OpEntry{"onnx.*quantizelinear", Quantization, "input scale zero_point"},
    OpEntry{"*quant* *.rescale", Quantization},

    OpEntry{"*.transpose", Shape, "input permutation"},
    OpEntry{"*.reshape *.expand *.broadcastto", Shape, "input shape"},
    OpEntry{"*.expanddims onnx.*squeeze", Shape, "input axes"},
    OpEntry{"*hlo.pad", Shape, "input value"},
    OpEntry{"tf*.pad tf*.padv2 tf*.mirrorpad onnx.pad", Shape, "input padding value"},
    OpEntry{"*.stridedslice", Shape, "input begin end strides"},
    OpEntry{"tf*.slice", Shape, "input begin size"},
    OpEntry{"onnx.slice", Shape, "input starts ends axes steps"},
    OpEntry{"tf.split tfl.split", Shape, "axis input"},
    OpEntry{"*.splitv", Shape, "input sizes axis"},
    OpEntry{"*.gather *.gatherv2 *.gathernd", Shape, "table indices axis"},
    OpEntry{"*.tile", Shape, "input multiples"},
    OpEntry{"onnx.resize", Shape, "input roi scales sizes"},
    OpEntry{"tf*.resize*", Shape, "input size"},
    OpEntry{"linalg.fill", Memory, "value"},
    OpEntry{"memref.* bufferization.* *.load *.store *.alloca *.getelementptr *.copy *variable* "
            "*.varhandle* vector.transfer*",
            Memory},
    OpEntry{
        "*.broadcast *broadcastindim *concat* *.pack *.unpack *squeeze *.flatten *slice *.split "
        "*.shape *.pad *.dynamicpad *.dynamicreshape shape.* *.reverse* *.identity* *scatter* "
        "*.spaceto* *tospace* *tuple* tensor.*",
        Shape},

    OpEntry{"*call *.while* *.if *.ifregion *.condif *.case* *.loop *.scan *.for *.forall "
            "*.parallel *.br *.condbr *switch *.conditional tfexecutor.*",
            Control},
    OpEntry{"*.select *.selectv2 onnx.where", Elementwise, "condition then else"},
    OpEntry{
        "arith.* math.* complex.* chlo.* linalg.generic linalg.map *.add *.addv2 *.addn *.sum "
        "*.sub *.subtract *.mul *.multiply *div *.divide *.max *.min *.maximum *.minimum *.pow* "
        "*.exp *.exponential *.log *sqrt *.square* *.abs *.neg* *.floor *.ceil *.round *.sin* "
        "*.cos* *.erf *equal *.less *.greater *.compare *.logical* *.and *.or *.xor *.not "
        "*.cast *.convert llvm.f[ams][du][dlb] llvm.fneg llvm.?cmp llvm.intr.*",
        Elementwise},
};

/// Attributes that say nothing about what an op computes.
constexpr std::string_view unsaid =
    "_* T T[a-z]* ?[a-z]*T N Index dtype *_type *_types device *.* use_cudnn_on_gpu "
    "*[sS]egment[sS]* "
    "*segment_sizes sym_* function_type *_attrs config config_proto executor_type precision_config "
    "indexing_maps iterator_types *Map *Groups static* step steps map qtype grad_? pot_scale_int16 "
    "parallel_iterations is_stateless alignment ordering CConv TailCallKind op_bundle_* linkage "
    "visibility_ unnamed_addr noWrapFlags rawConstantIndices layout backend_config";

struct Default {
  std::string_view names;
  /// An attribute is at its default if each item of its value is this.
  std::string_view item;
};

constexpr std::array defaults{
    Default{"*", "false"},
    Default{"*", "NONE"},
    Default{"*", "none"},
    Default{"*", "DEFAULT"},
    Default{"*", "NOTSET"},
    Default{"data_format", "NHWC"},
    Default{"*dilation* *group* depth_multiplier", "1"},
    Default{"*_mask batch_dims explicit_paddings interior_padding ceil_mode overflowFlags", "0"},
};

bool isAmong(std::string_view patterns, const std::string &name) {
  return matchesAny(split(patterns, ' '), name);
}

bool isDefault(const std::string &name, const std::string &value) {
  const std::vector<std::string> items = split(value, ',');
  return std::ranges::any_of(defaults, [&](const Default &row) {
    return std::ranges::all_of(items, [&](auto &item) { return trimmed(item) == row.item; }) &&
           isAmong(row.names, name);
  });
}

/// arith and llvm keep a predicate as a number.
std::string predicateName(const std::string &op, const std::string &value) {
  const bool real = op == "arith.cmpf" || op == "llvm.fcmp";
  const std::vector<std::string> names =
      split(real ? "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
                 : "eq ne slt sle sgt sge ult ule ugt uge",
            ' ');
  size_t number = 0;
  const bool known = real || op == "arith.cmpi" || op == "llvm.icmp";
  return known && readNumber(value, number) && number < names.size() ? names[number] : value;
}

/// TFLite gives a window's height and width an attribute each.
void joinAxes(std::vector<Caption::Row> &rows) {
  static constexpr std::array<std::array<std::string_view, 3>, 3> pairs{
      {{"stride_h", "stride_w", "strides"},
       {"filter_height", "filter_width", "window"},
       {"dilation_h_factor", "dilation_w_factor", "dilations"}}};
  for (const auto &[height, width, both] : pairs) {
    const auto first = std::ranges::find(rows, height, &Caption::Row::label);
    const auto second = std::ranges::find(rows, width, &Caption::Row::label);
    if (first != rows.end() && second != rows.end()) {
      *first = {.label = std::string(both), .value = first->value + ", " + second->value};
      rows.erase(second);
    }
  }
}

} // namespace

const OpEntry &entryFor(std::string_view opName) {
  static constexpr OpEntry anyOther;
  std::string name = lowered(opName);
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  const auto *found =
      std::ranges::find_if(table, [&](const OpEntry &row) { return isAmong(row.names, name); });
  return found != table.end() ? *found : anyOther;
}

std::string roleOf(const proto::Snapshot &snapshot, const OpEntry &entry, uint32_t op,
                   int operand) {
  const int count = opAt(snapshot, op).operands_size();
  const std::string &name = opName(snapshot, op);
  if (dialectOf(name) == "linalg" &&
      operand >= count - std::max<int>(1, opAt(snapshot, op).result_count()))
    return "init";
  if (const std::vector<std::string> roles = split(entry.operands, ' ');
      !entry.operands.empty() && operand < std::ssize(roles))
    return roles[operand];
  if (name == "tf.ConcatV2" && operand + 1 == count)
    return "axis";
  if (count == 2 && entry.category == Elementwise && dialectOf(name) != "linalg")
    return operand == 0 ? "lhs" : "rhs";
  return count == 1 ? "input" : "operand " + std::to_string(operand);
}

std::vector<Caption::Row> attributeRows(const proto::Snapshot &snapshot, const OpEntry &entry,
                                        uint32_t op) {
  constexpr size_t longestValue = 200;
  std::vector<Caption::Row> rows;
  const auto &attributes = opAt(snapshot, op).attributes();
  for (const std::string &wanted : split(entry.attributes.empty() ? "*" : entry.attributes, ' '))
    for (int i = 0; i + 1 < attributes.size(); i += 2) {
      const std::string &name = stringAt(snapshot, attributes[i]);
      const std::string &printed = stringAt(snapshot, attributes[i + 1]);
      if (!matches(wanted, name) || printed.size() > longestValue || printed.starts_with('{') ||
          (entry.attributes.empty() && isAmong(unsaid, name)) ||
          std::ranges::count(rows, name, &Caption::Row::label) > 0)
        continue;
      if (const std::string value = printed == "unit" ? "true" : shortAttribute(printed);
          !value.empty())
        rows.push_back(
            {.label = name,
             .value = name == "predicate" ? predicateName(opName(snapshot, op), value) : value});
    }
  joinAxes(rows);
  std::erase_if(rows, [](const Caption::Row &row) { return isDefault(row.label, row.value); });
  for (Caption::Row &row : rows)
    if (row.label == "fused_activation_function")
      row.label = "activation";
  return rows;
}

} // namespace stepwell
