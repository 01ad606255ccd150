// Finds the checkpoint that holds a MetaGraph's variables.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Model.pb.h"

namespace stepwell {

/// Sets the checkpoint of NAME.meta, and adds its files to `more_paths`. It is NAME in the same
/// folder, or else the NAME-STEP that the folder's file `checkpoint` calls the latest.
Status addCheckpoint(proto::ModelFile &metaGraph);

} // namespace stepwell
