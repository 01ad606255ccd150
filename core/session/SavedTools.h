// Keeps the user's own tools in the settings, for the window and the command line alike.
#pragma once

#include "core/client/Tools.h"

namespace stepwell {

/// Registers the tools of the settings.
void loadSavedTools(ToolRegistry &tools);
/// Registers the tool, and keeps it for later starts.
void saveTool(ToolRegistry &tools, Tool tool);
/// Unregisters it, for later starts too unless it came from --tool.
void removeTool(ToolRegistry &tools, const Tool &tool);

} // namespace stepwell
