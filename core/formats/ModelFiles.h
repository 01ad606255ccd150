// Lists the files that a model or a dump consists of.
#pragma once

#include "core/base/InputFiles.h"
#include "core/base/Limits.h"
#include "core/formats/ModelSource.h"

namespace stepwell {

/// For any source that can be opened, and needs no engine. A file that is no model stands for
/// itself. The files of the role `Model` come first. Saved workspaces hold a hash over this order.
InputFiles modelFiles(const ModelSource &source, const Limits &limits);

} // namespace stepwell
