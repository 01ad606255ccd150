// Opens a model or a dump as the root of a tree of steps.
#pragma once

#include "core/workspace/StepTree.h"

namespace stepwell {

/// Lists what a file holds without importing it.
Result<ModelDescription> describeFile(EnginePool &engines, const ModelSource &source,
                                      const Cancellation &cancel);

/// Sets the model of a tree that has none. After an error, the tree is of no use.
Status openInto(StepTree &tree, const ModelSource &source, const proto::ImportOptions &options,
                Detail detail, const Cancellation &cancel);

} // namespace stepwell
