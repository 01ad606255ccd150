// Reads a TFLite flatbuffer without an engine.
#include "core/formats/tflite/TfliteFile.h"

#include "core/base/Encoding.h"
#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/ir/Ops.h"
#include "core/protocol/OpCounts.h"

#include <tensorflow/compiler/mlir/lite/schema/schema_generated.h>

#include <format>

namespace stepwell {
namespace {

using flatbuffers::Offset;
using flatbuffers::Vector;
using tflite::Tensor;

/// A flatbuffer leaves out a list that is empty.
template <typename T> auto itemsOf(const Vector<T> *list) {
  std::vector<typename Vector<T>::return_type> items;
  for (uint32_t i = 0; list && i < list->size(); ++i)
    items.push_back(list->Get(i));
  return items;
}

template <typename T> bool hasIndex(const Vector<T> *list, int64_t index) {
  return list && index >= 0 && index < list->size();
}

std::string textOf(const flatbuffers::String *string) {
  return validUtf8(string ? string->str() : "");
}

struct ElementType {
  const char *name;
  int bits; ///< 0 if they vary.
};

ElementType typeOf(const Tensor &tensor) {
  // In the order of tflite::TensorType.
  // clang-format off
  static constexpr std::array<ElementType, 19> types{{
      {"f32", 32}, {"f16", 16}, {"i32", 32}, {"ui8", 8}, {"i64", 64}, {"string", 0}, {"i1", 8},
      {"i16", 16}, {"complex<f32>", 64}, {"i8", 8}, {"f64", 64}, {"complex<f64>", 128},
      {"ui64", 64}, {"resource", 0}, {"variant", 0}, {"ui32", 32}, {"ui16", 16}, {"i4", 4},
      {"bf16", 16}}};
  // clang-format on
  const auto index = static_cast<size_t>(static_cast<uint8_t>(tensor.type()));
  return index < types.size() ? types[index] : ElementType{"unknown", 0};
}

bool isFloat(const Tensor *tensor) {
  const std::string_view name = typeOf(*tensor).name;
  return name.starts_with('f') || name == "bf16";
}

bool isQuantized(const Tensor *tensor) {
  return !isFloat(tensor) && tensor->quantization() && hasIndex(tensor->quantization()->scale(), 0);
}

/// A file of more than 2 GB keeps its weights behind the flatbuffer.
bool isOutside(const tflite::Buffer &buffer) { return buffer.offset() > 1; }

uint64_t bytesOf(const tflite::Model &model, const Tensor &tensor) {
  if (!hasIndex(model.buffers(), tensor.buffer()))
    return 0;
  const tflite::Buffer &buffer = *model.buffers()->Get(tensor.buffer());
  return isOutside(buffer) ? buffer.size() : buffer.data() ? buffer.data()->size() : 0;
}

double bitsNeededBy(const Tensor &tensor) {
  double bits = typeOf(tensor).bits;
  for (const int32_t size : itemsOf(tensor.shape()))
    bits *= size;
  return bits;
}

std::string faultOf(const tflite::Model &model, const Tensor &tensor, size_t fileSize) {
  if (!hasIndex(model.buffers(), tensor.buffer()))
    return tensor.buffer() == 0 ? "" : "names a buffer that is not there";
  const tflite::Buffer &buffer = *model.buffers()->Get(tensor.buffer());
  if (isOutside(buffer) &&
      (buffer.offset() > fileSize || buffer.size() > fileSize - buffer.offset()))
    return "has its data past the end of the file";
  const auto bytes = static_cast<double>(bytesOf(model, tensor));
  const bool tooFew = bytes > 0 && !tensor.sparsity() && bitsNeededBy(tensor) > 8 * bytes;
  return tooFew ? "has less data than its shape needs" : "";
}

/// The verifier checks offsets, but not the indices by which one table refers to another.
std::string faultOf(const tflite::Model &model, size_t fileSize) {
  if (!hasIndex(model.subgraphs(), 0))
    return "it has no subgraph";
  for (const tflite::SubGraph *graph : itemsOf(model.subgraphs())) {
    auto known = [&](const Vector<int32_t> *list, bool optional) {
      return std::ranges::all_of(itemsOf(list), [&](int32_t index) {
        return hasIndex(graph->tensors(), index) || (optional && index == -1);
      });
    };
    if (!known(graph->inputs(), false) || !known(graph->outputs(), false))
      return "a subgraph names a tensor that is not there";
    for (const tflite::Operator *op : itemsOf(graph->operators()))
      if (!hasIndex(model.operator_codes(), op->opcode_index()) || !known(op->inputs(), true) ||
          !known(op->outputs(), true) || !known(op->intermediates(), true))
        return "an operator names a code or a tensor that is not there";
    for (const Tensor *tensor : itemsOf(graph->tensors()))
      if (const std::string fault = faultOf(model, *tensor, fileSize); !fault.empty())
        return std::format("the tensor '{}' {}", textOf(tensor->name()), fault);
  }
  for (const tflite::SignatureDef *signature : itemsOf(model.signature_defs()))
    if (!hasIndex(model.subgraphs(), signature->subgraph_index()))
      return "a signature names a subgraph that is not there";
  return "";
}

/// The tensors that are read, but get a value from no buffer, no operator and no caller.
std::vector<std::string> emptyWeights(const tflite::Model &model) {
  std::vector<std::string> names;
  for (const tflite::SubGraph *graph : itemsOf(model.subgraphs())) {
    std::set<int32_t> read, written{-1};
    auto add = [](std::set<int32_t> &indices, const Vector<int32_t> *list) {
      std::ranges::copy(itemsOf(list), std::inserter(indices, indices.end()));
    };
    add(written, graph->inputs());
    add(read, graph->outputs());
    for (const tflite::Operator *op : itemsOf(graph->operators())) {
      add(written, op->outputs());
      add(read, op->inputs());
    }
    for (const int32_t index : read)
      if (const Tensor *tensor = written.contains(index) ? nullptr : graph->tensors()->Get(index);
          tensor && !tensor->is_variable() && bitsNeededBy(*tensor) > 0 &&
          bytesOf(model, *tensor) == 0)
        names.push_back("'" + textOf(tensor->name()) + "'");
  }
  return names;
}

void addSignature(TfliteFile &file, const tflite::SubGraph &graph,
                  const tflite::SignatureDef *definition) {
  proto::Signature &signature = *file.info.add_signatures();
  signature.set_name(definition ? textOf(definition->signature_key()) : "main");
  auto add = [&](proto::TensorInfo &info, int32_t index,
                 const Vector<Offset<tflite::TensorMap>> *keys) {
    const Tensor &tensor = *graph.tensors()->Get(index);
    info.set_name(textOf(tensor.name()));
    info.set_type(typeOf(tensor).name);
    info.set_ranked(true);
    const bool open = hasIndex(tensor.shape_signature(), 0);
    for (const int32_t size : itemsOf(open ? tensor.shape_signature() : tensor.shape()))
      info.add_shape(size);
    proto::TfliteTensor &details = *file.report.add_tensors();
    details.set_signature(signature.name());
    details.set_name(info.name());
    for (const tflite::TensorMap *key : itemsOf(keys))
      if (std::cmp_equal(key->tensor_index(), index))
        details.set_key(textOf(key->name()));
    if (!isQuantized(&tensor))
      return;
    details.set_scale(tensor.quantization()->scale()->Get(0));
    if (hasIndex(tensor.quantization()->zero_point(), 0))
      details.set_zero_point(static_cast<int32_t>(tensor.quantization()->zero_point()->Get(0)));
  };
  for (const int32_t index : itemsOf(graph.inputs()))
    add(*signature.add_inputs(), index, definition ? definition->inputs() : nullptr);
  for (const int32_t index : itemsOf(graph.outputs()))
    add(*signature.add_outputs(), index, definition ? definition->outputs() : nullptr);
}

proto::TfliteOperator describeCode(const tflite::OperatorCode &code) {
  // Codes outgrew the first field, which older files alone have.
  const int number = std::max<int>(code.builtin_code(), code.deprecated_builtin_code());
  const std::string name =
      tflite::EnumNameBuiltinOperator(static_cast<tflite::BuiltinOperator>(number));
  proto::TfliteOperator row;
  row.set_op(name == "CUSTOM" ? textOf(code.custom_code())
             : name.empty()   ? std::format("BUILTIN_{}", number)
                              : name);
  row.set_kind(name != "CUSTOM" ? "builtin" : row.op().starts_with("Flex") ? "flex" : "custom");
  row.set_version(code.version());
  return row;
}

using Tensors = std::vector<const Tensor *>;

/// `widened` holds the tensors that are float16 weights, made float32 by an earlier operator.
void classify(proto::TfliteOperator &row, const tflite::Model &model, const Tensors &inputs,
              const Tensors &outputs, std::set<const Tensor *> &widened) {
  auto isHalf = [](const Tensor *tensor) { return tensor->type() == tflite::TensorType_FLOAT16; };
  auto isWeight = [&](const Tensor *tensor) {
    return isQuantized(tensor) && tensor->buffer() != 0 && bytesOf(model, *tensor) > 0;
  };
  Tensors all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  auto typed = std::ranges::find_if(all, isQuantized);
  if (typed != all.end()) {
    const bool hybrid =
        std::ranges::any_of(inputs, isWeight) && std::ranges::any_of(outputs, isFloat);
    row.set_quantization(hybrid ? "hybrid" : "full-integer");
  } else if (typed = std::ranges::find_if(all, isFloat); typed != all.end()) {
    const bool half = std::ranges::any_of(
        all, [&](const Tensor *tensor) { return isHalf(tensor) || widened.contains(tensor); });
    row.set_quantization(half ? "fp16" : "float");
    if (row.op() == "DEQUANTIZE" && half)
      widened.insert(outputs.begin(), outputs.end());
  } else {
    typed = all.begin();
    row.set_quantization("none");
  }
  row.set_type(typed == all.end() ? "" : typeOf(**typed).name);
}

void addOperators(TfliteFile &file, const tflite::Model &model) {
  std::map<std::string, proto::TfliteOperator *> rows;
  std::map<std::string, uint32_t> counts;
  std::set<const Tensor *> widened;
  for (const tflite::SubGraph *graph : itemsOf(model.subgraphs()))
    for (const tflite::Operator *op : itemsOf(graph->operators())) {
      auto tensorsAt = [&](const Vector<int32_t> *list) {
        Tensors tensors;
        for (const int32_t index : itemsOf(list))
          if (index >= 0)
            tensors.push_back(graph->tensors()->Get(index));
        return tensors;
      };
      const Tensors outputs = tensorsAt(op->outputs());
      proto::TfliteOperator like = describeCode(*model.operator_codes()->Get(op->opcode_index()));
      classify(like, model, tensorsAt(op->inputs()), outputs, widened);
      for (const int32_t index : itemsOf(op->inputs())) {
        const Tensor *input = index < 0 ? nullptr : graph->tensors()->Get(index);
        like.add_input_types(input ? typeOf(*input).name : "");
        if (input && isQuantized(input) && input->quantization()->scale()->size() > 1)
          like.set_per_channel(true);
      }
      like.set_output_type(outputs.empty() ? "" : typeOf(*outputs.front()).name);
      proto::TfliteOperator *&row = rows[like.SerializeAsString()];
      if (!row)
        *(row = file.report.add_operators()) = like;
      row->set_count(row->count() + 1);
      if (!outputs.empty())
        row->add_layers(textOf(outputs.front()->name()));
      ++counts[like.op()];
    }
  addOpCounts(counts, file.info);
}

std::string stampOf(const tflite::Model &model) {
  std::string stamp;
  for (const tflite::Metadata *entry : itemsOf(model.metadata()))
    if (textOf(entry->name()) == "min_runtime_version" &&
        hasIndex(model.buffers(), entry->buffer()))
      for (const uint8_t letter : itemsOf(model.buffers()->Get(entry->buffer())->data()))
        if (std::isdigit(letter) || letter == '.')
          stamp += static_cast<char>(letter);
  return stamp;
}

} // namespace

Result<TfliteFile> readTflite(const std::string &path) {
  STEPWELL_TRY(content, readFile(path));
  flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(content.data()),
                                 std::min<size_t>(content.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  const std::string fault = tflite::VerifyModelBuffer(verifier)
                                ? faultOf(*tflite::GetModel(content.data()), content.size())
                                : "the flatbuffer verifier refuses it";
  if (!fault.empty())
    return Error{std::format("{} is a truncated or corrupt TFLite file: {}. Copy or convert the "
                             "model again.",
                             path, fault)};

  const tflite::Model &model = *tflite::GetModel(content.data());
  TfliteFile file;
  constexpr size_t zipEndBytes = 22;
  const bool zipped = content.size() > zipEndBytes &&
                      content.compare(content.size() - zipEndBytes, 4, "PK\x05\x06") == 0;
  file.info.set_format(zipped ? "TFLite, with a zip of metadata" : "TFLite");
  for (const tflite::SignatureDef *signature : itemsOf(model.signature_defs()))
    addSignature(file, *model.subgraphs()->Get(signature->subgraph_index()), signature);
  if (file.info.signatures().empty())
    addSignature(file, *model.subgraphs()->Get(0), nullptr);
  addOperators(file, model);
  auto has = [&](const char *op) {
    return std::ranges::count(file.report.operators(), op, &proto::TfliteOperator::op) > 0;
  };
  if (has("READ_VARIABLE") && (!has("ASSIGN_VARIABLE") || !has("CALL_ONCE")))
    file.info.add_warnings(
        "The file reads variables, but has no initialiser that gives them a value, so the "
        "interpreter will fail at READ_VARIABLE. That comes of tf.saved_model.save on a Keras 3 "
        "model. Save it with model.export(path), and convert that.");
  if (const std::vector<std::string> empty = emptyWeights(model); !empty.empty())
    file.hasWeights = Error{std::format("{} has no data for {}: {}. Its buffers may have been "
                                        "stripped. Get the whole file, or convert the model again.",
                                        path, counted(empty.size(), "weight"), listed(empty, 3))};
  file.report.set_stamped_runtime(stampOf(model));
  return file;
}

Result<proto::ModelInfo> describeTflite(const proto::ModelFile &file, bool forImport) {
  STEPWELL_TRY(content, readTflite(file.path()));
  if (forImport)
    STEPWELL_CHECK(content.hasWeights);
  return std::move(content.info);
}

proto::ImportOptions withTensorNames(proto::ImportOptions options, const std::string &path) {
  const Result<TfliteFile> file = options.inputs().empty() ? Error{} : readTflite(path);
  if (!file)
    return options;
  const std::string wanted = options.signature().empty() ? "serving_default" : options.signature();
  for (proto::TensorInfo &input : *options.mutable_inputs()) {
    const auto &tensors = file->report.tensors();
    if (std::ranges::count(tensors, input.name(), &proto::TfliteTensor::name) > 0)
      continue;
    // A signature's inputs come before its outputs, which may have the same keys.
    const auto found = std::ranges::find_if(tensors, [&](const proto::TfliteTensor &tensor) {
      return tensor.key() == input.name() &&
             (tensor.signature() == wanted || file->info.signatures_size() == 1);
    });
    if (found != tensors.end())
      input.set_name(found->name());
  }
  return options;
}

bool isTfliteOperator(const proto::Snapshot &snapshot, uint32_t op) {
  const std::string &name = opName(snapshot, op);
  return (name.starts_with("tfl.") || name == "tf.If") && !opAt(snapshot, op).terminator() &&
         !matchesAny(std::array{"tfl.pseudo_*", "tfl.no_value", "tfl.control_node"}, name);
}

} // namespace stepwell
