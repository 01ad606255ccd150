// Cuts a SavedModel's initializer down to the part that sets variables.
#pragma once

#include "tensorflow/core/protobuf/meta_graph.pb.h"

namespace stepwell {

/// The rest fills tables, often from files. Neither the import nor a model that compiles needs it.
void narrowInitializer(tensorflow::MetaGraphDef &model);

} // namespace stepwell
