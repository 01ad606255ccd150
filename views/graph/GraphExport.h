// Draws a graph scene as the content of a picture's file.
#pragma once

#include "core/base/Result.h"
#include "views/graph/GraphPainter.h"

namespace stepwell {

enum class PictureFormat : uint8_t { Svg, Png };

/// Draws all of the scene. Blocks, and is safe on any thread.
Result<std::string> pictureOf(const GraphScene &scene, const NodeStyle &style, Colouring colouring,
                              PictureFormat format);

} // namespace stepwell
