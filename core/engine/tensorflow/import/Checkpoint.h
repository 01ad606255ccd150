// Reads a MetaGraph's variables from its checkpoint, without running any op of the graph.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/protobuf/meta_graph.pb.h"

#include <map>
#include <string>

namespace stepwell {

/// Where a checkpoint keeps a variable.
struct SavedVariable {
  std::string key;
  /// For a part of a partitioned variable, the whole shape and the part: "4 2 0,2:-".
  std::string slice;
  tensorflow::NodeDef node;
};
/// By the name of the variable's node.
using SavedVariables = std::map<std::string, SavedVariable>;

/// The variables that the graph's saver restores. Empty if the file has no checkpoint.
SavedVariables savedVariables(const proto::ModelFile &file, const tensorflow::MetaGraphDef &model);

/// The values of those variables that are nodes of `graph`. It is an error if the checkpoint is
/// damaged, or does not fit one of them.
Result<std::map<std::string, tensorflow::Tensor>> readCheckpoint(const proto::ModelFile &file,
                                                                 const SavedVariables &variables,
                                                                 const tensorflow::GraphDef &graph);

} // namespace stepwell
