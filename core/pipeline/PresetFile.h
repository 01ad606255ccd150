// Reads and writes the files that --preset FILE loads.
#pragma once

#include "core/pipeline/Plan.h"
#include "core/pipeline/Tool.h"

namespace stepwell {

/// Whether the user means a file, and not a built-in preset.
bool namesPresetFile(const std::string &name);

/// Whether the passes exist is not checked here.
Result<Plan> readPresetFile(const std::string &path, const std::vector<Tool> &tools = {});

std::string presetFileText(const Pipeline &pipeline, const proto::Target *target);

} // namespace stepwell
