// The path of levels above the graph, each with the marks that it holds.
#pragma once

#include "core/analysis/graph/Graph.h"

#include <QWidget>

namespace stepwell {

/// Where room is short, the titles give way and the counts do not.
class Breadcrumbs : public QWidget {
  Q_OBJECT
public:
  Breadcrumbs();

  void showPath(const std::vector<Graph> &graphs);
  QSize minimumSizeHint() const override { return {0, QWidget::minimumSizeHint().height()}; }

signals:
  /// The module's level has the depth 0.
  void chosen(size_t depth);
};

} // namespace stepwell
