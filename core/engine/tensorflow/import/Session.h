// Loads a model into a TensorFlow session.
#pragma once

#include "core/base/Result.h"

#include "tensorflow/core/protobuf/meta_graph.pb.h"
#include "tensorflow/core/public/session.h"

namespace stepwell {

/// With the first line of its message.
Status toStatus(const absl::Status &status);

/// On the CPU, and with the graph as it was written, but for its initializer. Restores the
/// checkpoint of the SavedModel in `folder`, unless that is empty.
Result<std::unique_ptr<tensorflow::Session>> startSession(tensorflow::MetaGraphDef &model,
                                                          const std::string &folder);

} // namespace stepwell
