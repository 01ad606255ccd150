// Paints a graph scene, on screen or on any other device.
#pragma once

#include "views/graph/GraphScene.h"

class QPainter;

namespace stepwell {

/// Below this, nodes are plain boxes of colour.
inline constexpr double readableScale = 0.4;

enum class Colouring : uint8_t {
  Category,
  Dialect,
  Change,
  Cost,  ///< The more multiply-accumulates, the hotter.
  Error, ///< The further from the first step's value, the hotter.
};

struct GraphLook {
  Colouring colouring = Colouring::Category;
  /// A node, or noIndex.
  uint32_t selected = noIndex;
  /// By node, whether it looks selected too. May be empty.
  std::vector<bool> lit;
};

/// Paints what lies within `area`, in the scene's coordinates. Text is left out where the painter's
/// scale would make it unreadable. Safe on any thread.
void paintScene(QPainter &painter, const GraphScene &scene, const NodeStyle &style,
                const QRectF &area, const GraphLook &look);

/// The colour that stands for a node where it is too small to read.
QColor nodeColour(const GraphScene &scene, uint32_t node, Colouring colouring);
/// Where one of a node's lines of detail lies.
QRectF lineBox(const GraphScene::Node &node, size_t line, const NodeStyle &style);
/// Where the sign that expands or collapses a node lies.
QRectF toggleBox(const GraphScene::Node &node, const NodeStyle &style);

} // namespace stepwell
