// Puts a Caffe2 model in SSA form, and tells its real inputs from its weights.
#include "core/engine/upstream/caffe2/Graph.h"

#include "pipelines/passes/caffe2/Facts.h"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <set>

namespace stepwell::caffe2 {
namespace {

/// Parts of the types of the ops whose inputs after the first are learnt.
constexpr std::array layers{"Conv",         "FC",        "SpatialBN",     "PRelu",
                            "InstanceNorm", "LayerNorm", "AffineChannel", "ElementwiseLinear"};
/// Their outputs after the first serve the gradient, and are no results.
constexpr std::array<std::string_view, 6> withByproducts{"Dropout", "LRN",       "Concat",
                                                         "Reshape", "SpatialBN", "InstanceNorm"};

bool isLayer(const OperatorDef &op) {
  return std::ranges::any_of(
      layers, [&](const char *part) { return op.type().find(part) != std::string::npos; });
}

/// Exporters fill each input with a single zero, since a net cannot be created without its blobs.
bool isSingleZero(const OperatorDef &fill) {
  const Argument *shape = argumentOf(fill, "shape"), *values = argumentOf(fill, "values");
  if (!shape || shape->ints().empty() || std::ranges::count(shape->ints(), 1) < shape->ints_size())
    return false;
  if (fill.type() == "ConstantFill")
    return !argumentOf(fill, "value");
  return values && values->floats_size() == 1 && values->floats(0) == 0;
}

/// The blobs that the nets within an op such as If read and write, which the op need not list.
struct Reach {
  std::set<std::string> read, written;

  // NOLINTNEXTLINE(misc-no-recursion): parsing limits the depth.
  void addWithin(const OperatorDef &outer) {
    for (const Argument &argument : outer.arg())
      for (int net = -1; net < argument.nets_size(); ++net)
        for (const OperatorDef &op : (net < 0 ? argument.n() : argument.nets(net)).op()) {
          read.insert(op.input().begin(), op.input().end());
          written.insert(op.output().begin(), op.output().end());
          addWithin(op);
        }
  }
};

class Resolver {
public:
  Resolver(const Model &model, const proto::ImportOptions &options)
      : model(model), options(options) {}

  Result<Graph> resolve() {
    if (model.init)
      for (const OperatorDef &op : model.init->op())
        add(op);
    initNodes = graph.nodes.size();
    for (const OperatorDef &op : model.predict.op())
      add(op);
    findInputs();
    STEPWELL_CHECK(findOutputs());
    prune();
    warn();
    return std::move(graph);
  }

private:
  static constexpr size_t none = SIZE_MAX;
  /// Where predict_net first reads a value that it has not made.
  struct Arrival {
    size_t value;
    const OperatorDef *reader;
    size_t position;
  };

  size_t assign(const std::string &name, size_t node) {
    graph.names.push_back(name);
    makers.push_back(node);
    return current[name] = makers.size() - 1;
  }

  bool isSeenOutside(const std::string &name) const {
    return current.contains(name) ||
           std::ranges::count(model.predict.external_output(), name) > 0 ||
           std::ranges::any_of(model.predict.op(), [&](const OperatorDef &op) {
             return std::ranges::count(op.input(), name) > 0;
           });
  }

  void add(const OperatorDef &op) {
    Graph::Node node{&op, {}, {}};
    for (const std::string &name : op.input()) {
      const size_t value = current.contains(name) ? current[name] : assign(name, none);
      const bool inPredict = graph.nodes.size() >= initNodes;
      if (inPredict && (makers[value] == none || makers[value] < initNodes))
        arrivals.try_emplace(name, Arrival{value, &op, node.inputs.size()});
      node.inputs.push_back(value);
    }
    Reach within;
    within.addWithin(op);
    for (const std::string &name : within.read)
      if (current.contains(name) && std::ranges::count(op.input(), name) == 0)
        node.inputs.push_back(current[name]);
    for (const std::string &name : op.output())
      node.outputs.push_back(assign(name, graph.nodes.size()));
    for (const std::string &name : within.written)
      if (std::ranges::count(op.output(), name) == 0 && isSeenOutside(name))
        node.outputs.push_back(assign(name, graph.nodes.size()));
    graph.nodes.push_back(std::move(node));
  }

  bool looksLearnt(const Arrival &arrival) const {
    if (arrival.position > 0 && isLayer(*arrival.reader))
      return true;
    const std::string &name = graph.names[arrival.value];
    return !model.init && (name.ends_with("_w") || name.ends_with("_b"));
  }

  void findInputs() {
    for (const proto::TensorInfo &given : options.inputs())
      if (const auto arrival = arrivals.find(given.name()); arrival != arrivals.end()) {
        inputs.insert(arrival->second.value);
      } else if (current.contains(given.name())) {
        inputs.insert(current[given.name()]);
        cut = true;
      }
    bool anyUnmade = false;
    for (const auto &[name, arrival] : arrivals)
      if (model.declared.contains(name) ||
          (makers[arrival.value] == none && !looksLearnt(arrival))) {
        inputs.insert(arrival.value);
        anyUnmade = true;
      }
    for (const auto &[name, arrival] : arrivals)
      if (arrival.position == 0 && makers[arrival.value] != none &&
          (isSingleZero(*graph.nodes[makers[arrival.value]].op) ||
           (!anyUnmade && isLayer(*arrival.reader))) &&
          inputs.insert(arrival.value).second)
        graph.warnings.push_back(std::format(
            "init_net fills '{}' as exporters do to reserve an input, so it is taken for one.",
            name));
  }

  Status findOutputs() {
    const auto &listed = model.predict.external_output();
    for (const std::string &name : options.outputs().empty() ? listed : options.outputs()) {
      if (!current.contains(name))
        return Error{std::format("No op makes the output '{}'. The net is incomplete, or its "
                                 "external_output is wrong.",
                                 name)};
      graph.outputs.push_back(current[name]);
    }
    cut = cut || !options.outputs().empty();
    if (!graph.outputs.empty())
      return Done{};
    std::set<size_t> read;
    for (const Graph::Node &node : graph.nodes)
      read.insert(node.inputs.begin(), node.inputs.end());
    for (const Graph::Node &node : graph.nodes | std::views::drop(initNodes))
      for (const size_t value : node.outputs)
        if (!read.contains(value) && current[graph.names[value]] == value &&
            (value == node.outputs.front() ||
             std::ranges::count(withByproducts, node.op->type()) == 0))
          graph.outputs.push_back(value);
    if (graph.outputs.empty())
      return Error{"The net has no op with an output."};
    return Done{};
  }

  void prune() {
    std::set<size_t> needed(graph.outputs.begin(), graph.outputs.end());
    std::vector<Graph::Node> kept;
    for (size_t index = graph.nodes.size(); index-- > 0;) {
      const Graph::Node &node = graph.nodes[index];
      if ((!cut && index >= initNodes) || std::ranges::any_of(node.outputs, [&](size_t value) {
            return needed.contains(value) && !inputs.contains(value);
          })) {
        needed.insert(node.inputs.begin(), node.inputs.end());
        kept.push_back(node);
      }
    }
    graph.nodes.assign(kept.rbegin(), kept.rend());
    for (const size_t value : needed)
      if (inputs.contains(value))
        graph.inputs.push_back(value);
      else if (makers[value] == none)
        graph.missing.push_back(value);
    const auto &listed = model.predict.external_input();
    std::ranges::stable_sort(graph.inputs, {}, [&](size_t value) {
      return std::ranges::find(listed, graph.names[value]) - listed.begin();
    });
  }

  static std::string some(const std::vector<std::string> &names) {
    return names.size() == 1 ? std::format("'{}'", names[0])
                             : std::format("'{}' and {} more", names[0], names.size() - 1);
  }

  void warn() {
    std::vector<std::string> missing, random, rewritten;
    for (const size_t value : graph.missing)
      missing.push_back(graph.names[value]);
    for (const Graph::Node &node : graph.nodes)
      if (llvm::is_contained(randomFills, node.op->type()) && !node.outputs.empty())
        random.push_back(graph.names[node.outputs[0]]);
    for (const auto &[name, arrival] : arrivals)
      if (current[name] != arrival.value && !inputs.contains(arrival.value))
        rewritten.push_back(name);
    if (!missing.empty())
      graph.warnings.push_back(std::format(
          "Weights are missing: {}. {} The graph can be explored, but not compiled.", some(missing),
          model.init ? "init_net does not make them, so it may be another model's."
                     : "They are in the model's init_net.pb, which belongs beside this file."));
    if (!random.empty())
      graph.warnings.push_back(std::format(
          "Random numbers fill {}, as before training. The graph can be explored, but only trained "
          "weights compile.",
          some(random)));
    if (!rewritten.empty())
      graph.warnings.push_back(std::format(
          "The net overwrites what init_net made: {}. Each run of a compiled program starts from "
          "init_net's values again.",
          some(rewritten)));
  }

  const Model &model;
  const proto::ImportOptions &options;
  Graph graph;
  size_t initNodes = none;
  /// By value, the node that makes it.
  std::vector<size_t> makers;
  std::map<std::string, size_t> current;
  std::map<std::string, Arrival> arrivals;
  std::set<size_t> inputs;
  bool cut = false;
};

} // namespace

Result<Graph> graphOf(const Model &model, const proto::ImportOptions &options) {
  return Resolver(model, options).resolve();
}

} // namespace stepwell::caffe2
