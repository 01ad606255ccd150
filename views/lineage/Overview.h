// A chart of the whole run: ops by dialect above, and each pass's time below.
#pragma once

#include "core/ir/Ops.h"
#include "core/workspace/Step.h"

#include <QWidget>

namespace stepwell {

class Selection;

class Overview : public QWidget {
  Q_OBJECT
public:
  explicit Overview(Selection &selection, QWidget *parent = nullptr);

  struct Column {
    StepPtr step;
    std::vector<NameCount> dialects;
    size_t ops = 0;
  };
  /// One for each row of the session that has run.
  const std::vector<Column> &columns() const { return shown; }
  QRect columnRect(size_t row) const;

  QSize minimumSizeHint() const override { return {240, 110}; }

protected:
  void paintEvent(QPaintEvent *event) override;
  void mousePressEvent(QMouseEvent *event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;

private:
  void count();
  QRect plot() const;
  size_t rowAt(int x) const;
  QString describe(size_t row) const;
  void paintLegend(QPainter &painter) const;

  Selection &selection;
  std::vector<Column> shown;
  /// In the order of their first appearance, which is that of the stacks.
  std::vector<std::string> dialects;
};

} // namespace stepwell
