// Reads the protobuf of a SavedModel, MetaGraph or GraphDef, binary or text.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

#include "tensorflow/core/protobuf/meta_graph.pb.h"

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace stepwell {

using MetaGraphs = google::protobuf::RepeatedPtrField<tensorflow::MetaGraphDef>;

/// Those of a SavedModel: at least one.
Result<MetaGraphs> readMetaGraphs(const proto::ModelFile &file);

/// The one with the file's tags. Without tags it is the only one, or the one for serving on a CPU.
/// Null if there is no such one.
tensorflow::MetaGraphDef *chooseMetaGraph(MetaGraphs &graphs, const proto::ModelFile &file);

/// A GraphDef comes back as a MetaGraph with nothing else in it. Of a SavedModel's graphs, it is
/// the chosen one.
Result<tensorflow::MetaGraphDef> readGraph(const proto::ModelFile &file);

/// The node in "^node", "node:1" or "node".
std::string nodeOf(std::string_view tensor);

/// The nodes that `roots` depend on, without looking behind the nodes in `fed`.
std::set<std::string> ancestors(const tensorflow::GraphDef &graph,
                                const std::vector<std::string> &roots,
                                const std::set<std::string> &fed = {});

/// Drops all but those nodes, and returns their names. An op that TensorFlow lacks is then no
/// obstacle unless it would run.
std::set<std::string> pruneTo(tensorflow::GraphDef &graph, const std::vector<std::string> &roots);

/// As MLIR spells it. DT_INVALID has no name, and is what an unknown name gives.
std::string typeName(tensorflow::DataType type);
tensorflow::DataType dataTypeOf(const std::string &name);

/// Stack traces as the importers read them: by name, and with the innermost frame first. Files now
/// hold them by number.
tensorflow::GraphDebugInfo withNamedTraces(tensorflow::GraphDebugInfo info);

bool isVariable(const tensorflow::NodeDef &node);
/// By the name of its op, so a scatter into a plain tensor counts too.
bool mayWriteVariable(const tensorflow::NodeDef &node);

} // namespace stepwell
