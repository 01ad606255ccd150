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
  QFont code;
  double headerHeight;
  double lineHeight;
  /// Above and below the lines.
  static constexpr double padding = 3;
  static constexpr double inset = 9;
  /// The width of an icon in the header.
  static constexpr double badge = 18;
};

/// Immutable, and safe to share between threads.
struct GraphScene {
  /// A row of a caption, or a part of one that wraps.
  struct Line {
    Caption::Row::Kind kind = Caption::Row::Kind::Attribute;
    QString label;
    QString text;
    uint32_t op = noIndex;
  };
  /// What the painter needs beside the node of the graph itself.
  struct Node {
    QRectF box;
    QString title;
    std::vector<Line> lines;
    /// The width of the column of labels.
    double labelWidth = 0;
    /// The gravest mark of all that the node holds, and never Pending.
    OpMark mark = OpMark::None;
    /// How many marked ops it holds; empty for a single op.
    QString count;
    /// What the step did to it, in a word; empty unless changes are shown.
    QString tag;
    /// Its time or else its multiply-accumulates, as a share of the most that any node has.
    double heat = 0;
    /// That of its main op. Lies within the snapshot.
    std::string_view dialect;
    /// Names a node that can be expanded and collapsed, by the titles on the way to it.
    std::string key;
    /// It is a frame around the nodes of its level, which come later in the list.
    bool expanded = false;
  };
  struct Edge {
    QPainterPath path;
    QPolygonF arrow;
    QRectF bounds;
    QString label;
    QRectF labelBox;
    /// The number of its operand, if its place among the node's edges would mislead.
    QString ordinal;
    /// It lies within an expanded node.
    bool framed = false;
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
