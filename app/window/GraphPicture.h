// Draws a graph for the command line, with no display and no window.
#pragma once

#include "views/graph/GraphExport.h"
#include "views/graph/SceneBuilder.h"

namespace stepwell {

/// In the light theme. It creates the QApplication, so there must be none.
Result<std::string> drawWithoutWindow(SceneRequest request, PictureFormat format);

} // namespace stepwell
