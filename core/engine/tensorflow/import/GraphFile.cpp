// Reads the protobuf of a SavedModel, MetaGraph or GraphDef, binary or text.
#include "core/engine/tensorflow/import/GraphFile.h"

#include "core/base/Files.h"
#include "core/base/Text.h"
#include "core/protocol/PlainCopy.h"
#include "core/protocol/TextProto.h"

#include "tensorflow/core/framework/types.h"
#include "tensorflow/core/protobuf/saved_model.pb.h"

#include <array>
#include <filesystem>
#include <format>
#include <fstream>
#include <map>
#include <unordered_map>

namespace stepwell {
namespace {

const std::map<tensorflow::DataType, std::string> typeNames{
    {tensorflow::DT_INVALID, ""},
    {tensorflow::DT_FLOAT, "f32"},
    {tensorflow::DT_DOUBLE, "f64"},
    {tensorflow::DT_HALF, "f16"},
    {tensorflow::DT_BFLOAT16, "bf16"},
    {tensorflow::DT_BOOL, "i1"},
    {tensorflow::DT_INT8, "i8"},
    {tensorflow::DT_INT16, "i16"},
    {tensorflow::DT_INT32, "i32"},
    {tensorflow::DT_INT64, "i64"},
    {tensorflow::DT_UINT8, "ui8"},
    {tensorflow::DT_UINT16, "ui16"},
    {tensorflow::DT_UINT32, "ui32"},
    {tensorflow::DT_UINT64, "ui64"},
    {tensorflow::DT_COMPLEX64, "complex<f32>"},
    {tensorflow::DT_COMPLEX128, "complex<f64>"}};

Status parse(const proto::ModelFile &model, const std::string &path, std::string_view kind,
             google::protobuf::Message &message) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    return Error{std::format("Cannot read {}.", path)};
  if (!model.text()) {
    if (message.ParseFromIstream(&file))
      return Done{};
    return Error{std::format("{} starts like a {} but is truncated or damaged. Copy or export it "
                             "again.",
                             path, kind)};
  }
  STEPWELL_TRY(content, readFile(pathToRead(model, path)));
  if (const std::optional<TextFault> fault = parseTextProto(content, message))
    return Error{std::format("{}:{}:{}: {} The file is not a whole text {}.", path, fault->line,
                             fault->column, fault->message, kind)};
  return Done{};
}

} // namespace

Result<MetaGraphs> readMetaGraphs(const proto::ModelFile &file) {
  tensorflow::SavedModel model;
  std::string path =
      std::filesystem::path(file.path()) / (file.text() ? "saved_model.pbtxt" : "saved_model.pb");
  STEPWELL_CHECK(parse(file, path, "SavedModel", model));
  if (model.meta_graphs().empty())
    return Error{std::format("{} holds no graph. Export the model again.", path)};
  return std::move(*model.mutable_meta_graphs());
}

tensorflow::MetaGraphDef *chooseMetaGraph(MetaGraphs &graphs, const proto::ModelFile &file) {
  auto asSet = [](const auto &tags) { return std::set<std::string>(tags.begin(), tags.end()); };
  auto tagsOf = [&](const tensorflow::MetaGraphDef &graph) {
    return asSet(graph.meta_info_def().tags());
  };
  if (file.has_tags()) {
    const auto found = std::ranges::find(graphs, asSet(file.tags().names()), tagsOf);
    return found == graphs.end() ? nullptr : &*found;
  }
  // The fewer tags beside "serve" ("gpu", "tpu"), the better.
  auto rank = [&](const tensorflow::MetaGraphDef &graph) {
    const std::set<std::string> tags = tagsOf(graph);
    return tags.contains("serve") ? tags.size() : SIZE_MAX;
  };
  const auto best = std::ranges::min_element(graphs, {}, rank);
  return std::ranges::count(graphs, rank(*best), rank) == 1 ? &*best : nullptr;
}

Result<tensorflow::MetaGraphDef> readGraph(const proto::ModelFile &file) {
  if (file.format() == proto::SAVED_MODEL) {
    STEPWELL_TRY(graphs, readMetaGraphs(file));
    if (tensorflow::MetaGraphDef *chosen = chooseMetaGraph(graphs, file))
      return std::move(*chosen);
    return Error{std::format("The meta graphs of {} have changed. Open it again.", file.path())};
  }
  tensorflow::MetaGraphDef graph;
  if (file.format() == proto::META_GRAPH)
    STEPWELL_CHECK(parse(file, file.path(), "MetaGraph", graph));
  else
    STEPWELL_CHECK(parse(file, file.path(), "GraphDef", *graph.mutable_graph_def()));
  if (graph.graph_def().node().empty())
    return Error{std::format("{} holds no nodes. Export the model again.", file.path())};
  return graph;
}

std::string nodeOf(std::string_view tensor) {
  if (tensor.starts_with('^'))
    tensor.remove_prefix(1);
  return std::string(tensor.substr(0, tensor.find(':')));
}

std::set<std::string> ancestors(const tensorflow::GraphDef &graph,
                                const std::vector<std::string> &roots,
                                const std::set<std::string> &fed) {
  std::unordered_map<std::string_view, const tensorflow::NodeDef *> nodes;
  for (const tensorflow::NodeDef &node : graph.node())
    nodes[node.name()] = &node;
  std::set<std::string> reached;
  std::vector<std::string> pending = roots;
  while (!pending.empty()) {
    std::string name = nodeOf(pending.back());
    pending.pop_back();
    auto node = nodes.find(name);
    if (node != nodes.end() && reached.insert(name).second && !fed.contains(name))
      pending.insert(pending.end(), node->second->input().begin(), node->second->input().end());
  }
  return reached;
}

std::set<std::string> pruneTo(tensorflow::GraphDef &graph, const std::vector<std::string> &roots) {
  std::set<std::string> needed = ancestors(graph, roots);
  auto &nodes = *graph.mutable_node();
  nodes.erase(std::remove_if(
                  nodes.begin(), nodes.end(),
                  [&](const tensorflow::NodeDef &node) { return !needed.contains(node.name()); }),
              nodes.end());
  return needed;
}

std::string typeName(tensorflow::DataType type) {
  const auto found = typeNames.find(tensorflow::BaseType(type));
  return found != typeNames.end() ? found->second
                                  : tensorflow::DataTypeString(tensorflow::BaseType(type));
}

tensorflow::DataType dataTypeOf(const std::string &name) {
  for (const auto &[type, known] : typeNames)
    if (known == name)
      return type;
  return tensorflow::DT_INVALID;
}

tensorflow::GraphDebugInfo withNamedTraces(tensorflow::GraphDebugInfo info) {
  for (const auto &[name, id] : info.name_to_trace_id()) {
    const auto &frames = (*info.mutable_traces_by_id())[id].frame_id();
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
      if (const auto &place = (*info.mutable_frames_by_id())[*frame];
          place.file_index() >= 0 && place.file_index() < info.files_size())
        *(*info.mutable_traces())[name].add_file_line_cols() = place;
  }
  info.clear_name_to_trace_id();
  return info;
}

bool isVariable(const tensorflow::NodeDef &node) {
  return node.op() == "VarHandleOp" || node.op() == "VariableV2" || node.op() == "Variable";
}

bool mayWriteVariable(const tensorflow::NodeDef &node) {
  constexpr std::array writers{"*Assign*", "*Apply*", "*Scatter*", "*CountUpTo"};
  return matchesAny(writers, node.op());
}

} // namespace stepwell
