// A level of the graph, with the levels that are expanded within it, laid out and ready to paint.
#pragma once

#include "core/analysis/graph/Graph.h"
#include "core/session/StepFacts.h"

#include <QFont>
#include <QPainterPath>
#include <QRectF>
#include <QString>

namespace stepwell {

/// The fonts and sizes of a node. Made on the UI thread, and then safe on any.
struct NodeStyle {
  NodeStyle();
  QFont title;
  QFont detail;
  double titleHeight;
  double lineHeight;
  static constexpr double padding = 6;
  static constexpr double inset = 13;
  static constexpr double badge = 18;
};

/// Immutable, and safe to share between threads.
struct GraphScene {
  struct Line {
    QString text;
    /// The constant that the line stands for, or noIndex.
    uint32_t op = noIndex;
    bool folded = false;
  };
  struct Node {
    QRectF box;
    QString title;
    std::vector<Line> lines;
    /// The gravest mark of all that the node holds.
    OpMark mark = OpMark::None;
    /// Added if all that it holds is new, and Changed if any of it is new or changed.
    OpChange change = OpChange::Same;
    /// Its time or else its multiply-accumulates, as a share of the most that any node has.
    double heat = 0;
    /// Of a group, that of its last op. Lies within the snapshot.
    std::string_view dialect;
    /// Names a node that opens, by the titles on the way to it.
    std::string key;
    /// It is a frame around the nodes of its level, which come later in the list.
    bool expanded = false;
  };
  struct Edge {
    QPainterPath path;
    QPolygonF arrow;
    QRectF bounds;
    /// The shape that flows along it. Of the edges that carry one value, only one says it.
    QString label;
    QRectF labelBox;
  };

  /// The nodes and edges of all levels that show.
  const Graph &graph() const { return whole; }
  /// The innermost node that holds the op, or noIndex.
  uint32_t nodeShowing(uint32_t op) const;

  StepFactsPtr facts;
  /// From the module down to the level shown.
  std::vector<Graph> graphs;
  Graph whole;
  /// In the order of graph()'s own.
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  QRectF bounds;
};

using GraphScenePtr = std::shared_ptr<const GraphScene>;

} // namespace stepwell
