// The first release that has each version of each builtin operator.
#include "core/formats/tflite/Versions.h"

#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace stepwell {
namespace {

struct Row {
  std::string_view op;
  std::string_view releases; ///< For version 1, 2, ...; a dash for a version that none has.
};

struct Correction {
  std::string_view op;
  int version;
  std::string_view release;
  std::string_view source;
};

// clang-format off
/// What FindMinimumRuntimeVersionForOp of TensorFlow 2.19.1 answers, without patch numbers.
constexpr auto tensorFlowsTable = std::to_array<Row>({
    {"ABS", "1.13 2.4 2.5 2.6 2.12"}, {"ADD", "1.5 1.14 2.4 2.6 2.13"}, {"ADD_N", "1.14"},
    {"ARG_MAX", "1.9 1.14 2.9"}, {"ARG_MIN", "1.9 1.14 2.9"}, {"ASSIGN_VARIABLE", "2.6"},
    {"ATAN2", "2.10"}, {"AVERAGE_POOL_2D", "1.5 1.14 2.3"}, {"BATCH_MATMUL", "2.3 2.3 2.4 2.5"},
    {"BATCH_TO_SPACE_ND", "1.6 1.14 2.3 2.12"}, {"BIDIRECTIONAL_SEQUENCE_LSTM", "1.14 1.14 1.14"},
    {"BIDIRECTIONAL_SEQUENCE_RNN", "1.14 1.14 2.3"}, {"BITCAST", "2.13"}, {"BITWISE_XOR", "2.13"},
    {"BROADCAST_ARGS", "2.6"}, {"BROADCAST_TO", "- 2.5 2.5"}, {"BUCKETIZE", "2.8"},
    {"CALL_ONCE", "2.5"}, {"CAST", "1.5 2.7 2.8 2.9 2.12 2.15"}, {"CEIL", "1.14"},
    {"COMPLEX_ABS", "2.5"}, {"CONCATENATION", "1.5 1.14 2.3 2.14"},
    {"CONV_2D", "1.5 1.14 1.14 2.3 2.4 2.9 2.11 2.15"}, {"CONV_3D", "2.5"},
    {"CONV_3D_TRANSPOSE", "2.6"}, {"COS", "1.14"}, {"CUMSUM", "2.4"}, {"DENSIFY", "2.2"},
    {"DEPTHWISE_CONV_2D", "1.5 1.12 1.14 2.2 2.3 2.3 2.11"}, {"DEPTH_TO_SPACE", "2.1 2.5"},
    {"DEQUANTIZE", "1.13 1.14 1.15 2.2 2.7 2.18"}, {"DILATE", "2.15"}, {"DIV", "1.6 2.3"},
    {"DYNAMIC_UPDATE_SLICE", "2.9 2.17"}, {"ELU", "1.14"},
    {"EMBEDDING_LOOKUP", "1.13 1.14 1.14 2.18"}, {"EMBEDDING_LOOKUP_SPARSE", "1.5"},
    {"EQUAL", "1.14 1.14 2.3 2.13"}, {"EXP", "1.7 2.12"}, {"EXPAND_DIMS", "1.10"},
    {"FAKE_QUANT", "1.5 1.10"}, {"FILL", "1.13 2.3 2.5 2.12"}, {"FLOOR", "1.9"},
    {"FLOOR_DIV", "1.14 1.14 2.13"}, {"FLOOR_MOD", "1.13 2.13"},
    {"FULLY_CONNECTED", "1.5 1.10 1.14 1.14 2.0 2.1 2.3 2.3 2.3 2.11 2.15 2.17 2.18"},
    {"GATHER", "1.6 1.14 1.15 2.4 2.5 2.13 2.15"}, {"GATHER_ND", "1.14 2.3 2.5 2.13 2.16"},
    {"GELU", "2.9 2.9"}, {"GREATER", "1.14 1.14"}, {"GREATER_EQUAL", "1.14 1.14 2.13"},
    {"HARD_SWISH", "1.15"}, {"HASHTABLE", "2.5"}, {"HASHTABLE_FIND", "2.5"},
    {"HASHTABLE_IMPORT", "2.5"}, {"HASHTABLE_LOOKUP", "1.5"}, {"HASHTABLE_SIZE", "2.5"},
    {"IF", "1.15"}, {"IMAG", "2.5"}, {"L2_NORMALIZATION", "1.5 1.14"}, {"L2_POOL_2D", "1.5"},
    {"LEAKY_RELU", "1.13 2.3"}, {"LESS", "1.14 1.14 2.13"}, {"LESS_EQUAL", "1.14 1.14"},
    {"LOCAL_RESPONSE_NORMALIZATION", "1.5"}, {"LOG", "1.14 2.15"}, {"LOGICAL_AND", "1.11"},
    {"LOGICAL_NOT", "1.11"}, {"LOGICAL_OR", "1.11"}, {"LOGISTIC", "1.14 1.14 2.3"},
    {"LOG_SOFTMAX", "1.14 1.14"}, {"LSH_PROJECTION", "1.5"}, {"LSTM", "1.7 1.10 1.14 2.3"},
    {"MATRIX_DIAG", "1.14"}, {"MATRIX_SET_DIAG", "1.14"}, {"MAXIMUM", "1.14 1.14 2.3 2.3"},
    {"MAX_POOL_2D", "1.5 1.14 2.3"}, {"MEAN", "1.6 1.14 2.4"}, {"MINIMUM", "1.14 1.14 2.3 2.3"},
    {"MIRROR_PAD", "1.13 2.3 2.12"}, {"MUL", "1.5 1.14 1.15 2.3 2.6 2.11 2.13"},
    {"MULTINOMIAL", "2.8"}, {"NEG", "1.9"}, {"NON_MAX_SUPPRESSION_V4", "2.1"},
    {"NON_MAX_SUPPRESSION_V5", "2.1"}, {"NOT_EQUAL", "1.14 1.14 2.3"}, {"ONE_HOT", "1.11"},
    {"PACK", "1.11 1.14 2.3 2.13"}, {"PAD", "1.5 1.14 2.4 2.6"}, {"PADV2", "1.9 1.14 2.4 2.6"},
    {"POW", "1.10"}, {"PRELU", "1.8"}, {"QUANTIZE", "1.14 1.15 2.7"},
    {"RANDOM_STANDARD_NORMAL", "2.8"}, {"RANDOM_UNIFORM", "2.8"}, {"RANGE", "1.13 2.14"},
    {"RANK", "1.14"}, {"READ_VARIABLE", "2.6"}, {"REAL", "2.5"}, {"REDUCE_ALL", "2.6"},
    {"REDUCE_ANY", "1.11"}, {"REDUCE_MAX", "1.11 1.14 2.5"}, {"REDUCE_MIN", "1.11 1.14 2.5"},
    {"REDUCE_PROD", "1.11 2.6"}, {"REDUCE_WINDOW", "2.15"}, {"RELU", "1.5 2.1 2.5"},
    {"RELU6", "1.5 1.14 2.5"}, {"RELU_0_TO_1", "2.10"}, {"RELU_N1_TO_1", "1.5"}, {"RESHAPE", "1.5"},
    {"RESIZE_BILINEAR", "1.7 1.14 2.2 2.5"}, {"RESIZE_NEAREST_NEIGHBOR", "1.13 1.14 2.3 2.4"},
    {"REVERSE_SEQUENCE", "1.14"}, {"REVERSE_V2", "1.14 2.2 2.5"}, {"RFFT2D", "2.5"},
    {"RIGHT_SHIFT", "2.13"}, {"RNN", "1.5 1.14 2.3"}, {"ROUND", "1.14"}, {"RSQRT", "1.10 2.5 2.15"},
    {"SCATTER_ND", "2.1"}, {"SEGMENT_SUM", "2.2"}, {"SELECT", "1.14 1.14 2.12 2.12"},
    {"SELECT_V2", "2.2 2.12"}, {"SHAPE", "1.10"}, {"SIGN", "2.11 2.12"}, {"SIN", "1.9"},
    {"SKIP_GRAM", "1.5"}, {"SLICE", "1.14 1.14 1.14 2.4 2.5 2.14"}, {"SOFTMAX", "1.5 1.14 2.3"},
    {"SPACE_TO_BATCH_ND", "1.6 1.14 2.3 2.12"}, {"SPACE_TO_DEPTH", "1.5 1.14"},
    {"SPARSE_TO_DENSE", "1.9 1.14 1.15"}, {"SPLIT", "1.5 1.14 1.14 2.3"}, {"SPLIT_V", "1.13 2.3"},
    {"SQRT", "1.10"}, {"SQUARE", "1.12"}, {"SQUARED_DIFFERENCE", "1.13 2.5"},
    {"SQUEEZE", "1.6 2.5"}, {"STABLEHLO_ADD", "2.16"}, {"STABLEHLO_AND", "2.17"},
    {"STABLEHLO_CASE", "2.17"}, {"STABLEHLO_CBRT", "2.17"}, {"STABLEHLO_COMPOSITE", "2.17"},
    {"STABLEHLO_GATHER", "2.16"}, {"STABLEHLO_MAXIMUM", "2.16"}, {"STABLEHLO_MINIMUM", "2.16"},
    {"STABLEHLO_MULTIPLY", "2.16"}, {"STABLEHLO_PAD", "2.16"}, {"STABLEHLO_REDUCE_WINDOW", "2.16"},
    {"STABLEHLO_RNG_BIT_GENERATOR", "2.15"}, {"STABLEHLO_SCATTER", "2.15"},
    {"STABLEHLO_SHIFT_LEFT", "2.17"}, {"STRIDED_SLICE", "1.6 1.14 2.1 2.2 2.5 2.6 2.14 2.14"},
    {"SUB", "1.6 1.14 2.3 2.4 2.4"}, {"SUM", "1.10 1.15"}, {"SVDF", "1.5 1.14 2.2 2.3"},
    {"TANH", "1.14 1.14 2.3"}, {"TILE", "1.10 2.2 2.8"}, {"TOPK_V2", "1.7 1.14 2.13"},
    {"TRANSPOSE", "1.6 1.14 1.15 2.3 2.4 2.12"}, {"TRANSPOSE_CONV", "1.9 2.2 2.3 2.13 2.15"},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM", "1.13 1.14 2.3 2.12"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", "1.14 1.14 2.3"}, {"UNIQUE", "1.14"},
    {"UNPACK", "1.11 1.14 2.2 2.3"}, {"UNSORTED_SEGMENT_MAX", "2.10"},
    {"UNSORTED_SEGMENT_MIN", "2.11"}, {"UNSORTED_SEGMENT_PROD", "2.10"},
    {"UNSORTED_SEGMENT_SUM", "2.10"}, {"VAR_HANDLE", "2.6"}, {"WHERE", "1.14 2.8"},
    {"WHILE", "1.15"}, {"ZEROS_LIKE", "1.12"},
});

/// Where the runtimes differ from that. docs/tflite.md says how they were read.
constexpr auto corrections = std::to_array<Correction>({
    {"FULLY_CONNECTED", 9, "2.4", "a report from the 2.3 interpreter in a vendor's tool"},
    {"BATCH_TO_SPACE_ND", 4, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"BROADCAST_ARGS", 1, "2.7", "BuiltinOpResolver: not in 2.6.0, in 2.7.0"},
    {"CAST", 5, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"CAST", 7, "2.19", "BuiltinOpResolver: not in 2.18.0, in 2.19.1"},
    {"CONV_2D", 7, "2.12", "BuiltinOpResolver: not in 2.11.0, in 2.12.1"},
    {"DEPTHWISE_CONV_2D", 7, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"DYNAMIC_UPDATE_SLICE", 2, "2.18", "BuiltinOpResolver: not in 2.17.0, in 2.18.0"},
    {"DYNAMIC_UPDATE_SLICE", 3, "2.19", "BuiltinOpResolver: not in 2.18.0, in 2.19.1"},
    {"EXP", 2, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"FULLY_CONNECTED", 10, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"GELU", 1, "2.8", "BuiltinOpResolver: not in 2.7.0, in 2.8.0"},
    {"MIRROR_PAD", 3, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"PACK", 4, "2.14", "BuiltinOpResolver: not in 2.13.1, in 2.14.0"},
    {"RANDOM_STANDARD_NORMAL", 1, "2.7", "BuiltinOpResolver: not in 2.6.0, in 2.7.0"},
    {"REDUCE_PROD", 2, "2.7", "BuiltinOpResolver: not in 2.6.0, in 2.7.0"},
    {"SELECT", 4, "2.14", "BuiltinOpResolver: not in 2.13.1, in 2.14.0"},
    {"SELECT_V2", 2, "2.14", "BuiltinOpResolver: not in 2.13.1, in 2.14.0"},
    {"SPACE_TO_BATCH_ND", 4, "2.13", "BuiltinOpResolver: not in 2.12.1, in 2.13.1"},
    {"STABLEHLO_AND", 1, "2.18", "BuiltinOpResolver: not in 2.17.0, in 2.18.0"},
    {"STABLEHLO_CASE", 1, "2.19", "BuiltinOpResolver: not in 2.18.0, in 2.19.1"},
    {"STABLEHLO_CBRT", 1, "", "BuiltinOpResolver: not in 2.19.1"},
    {"STABLEHLO_COMPOSITE", 1, "2.18", "BuiltinOpResolver: not in 2.17.0, in 2.18.0"},
    {"STABLEHLO_SHIFT_LEFT", 1, "2.18", "BuiltinOpResolver: not in 2.17.0, in 2.18.0"},
    {"TRANSPOSE_CONV", 4, "2.12", "BuiltinOpResolver: not in 2.11.0, in 2.12.1"},
});

// clang-format on

} // namespace

FirstRelease firstRelease(std::string_view op, int version) {
  for (const Correction &correction : corrections)
    if (correction.op == op && correction.version == version)
      return {std::string(correction.release), std::string(correction.source)};
  const auto *row = std::ranges::find(tensorFlowsTable, op, &Row::op);
  if (row == tensorFlowsTable.end())
    return {};
  const std::vector<std::string> releases = split(row->releases, ' ');
  if (version < 1 || std::cmp_greater(version, releases.size()) || releases[version - 1] == "-")
    return {};
  return {releases[version - 1], ""};
}

int rankOf(std::string_view release) {
  uint8_t major = 0, minor = 0;
  const char *end = release.data() + release.size();
  if (const char *dot = std::from_chars(release.data(), end, major).ptr; dot != end)
    std::from_chars(dot + 1, end, minor);
  return major * 256 + minor;
}

bool isStockCustomOp(std::string_view op) {
  return op == "TFLite_Detection_PostProcess" || op == "AudioSpectrogram" || op == "Mfcc" ||
         op == "NumericVerify";
}

} // namespace stepwell
