// A scroll bar that shows where the marked rows of a listing or a diff lie.
#pragma once

#include "views/code/CodeLayout.h"

#include <QScrollBar>

namespace stepwell {

class MarkedScrollBar : public QScrollBar {
  Q_OBJECT
public:
  /// The layout must outlive it.
  explicit MarkedScrollBar(const CodeLayout &layout) : QScrollBar(Qt::Vertical), layout(layout) {}

  void rowsChanged();
  /// For each row of pixels, the gravest mark there.
  const std::vector<OpMark> &ticks();

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  const CodeLayout &layout;
  /// Empty while it is out of date.
  std::vector<OpMark> marks;
};

} // namespace stepwell
