// A Caffe2 model in SSA form, with its real inputs told from its weights.
#pragma once

#include "core/engine/upstream/caffe2/Net.h"
#include "core/protocol/Model.pb.h"

namespace stepwell::caffe2 {

/// A value is one assignment of a blob, and is known by its index in `names`.
struct Graph {
  struct Node {
    const OperatorDef *op;
    std::vector<size_t> inputs, outputs;
  };
  std::vector<std::string> names;
  /// What is needed of init_net, then predict_net.
  std::vector<Node> nodes;
  std::vector<size_t> inputs, outputs;
  /// Weights that nothing makes.
  std::vector<size_t> missing;
  std::vector<std::string> warnings;
};

/// The graph points into the model. A blob that the options name as an input or output stands for
/// its last assignment; then only the nodes between the inputs and the outputs are kept.
Result<Graph> graphOf(const Model &model, const proto::ImportOptions &options);

} // namespace stepwell::caffe2
