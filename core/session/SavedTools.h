// Keeps the user's own tools in the settings, for the window and the command line alike.
#pragma once

#include "core/client/tool/Tools.h"

namespace stepwell {

/// Registers the tools of the settings.
void loadSavedTools();
/// Registers the tool, and keeps it for later starts.
void saveTool(Tool tool);
/// Unregisters it, for later starts too unless it came from --tool.
void removeTool(const Tool &tool);

} // namespace stepwell
