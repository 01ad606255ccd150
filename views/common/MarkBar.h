// Counts the marks of the selected step, and walks them. It hides while there are none.
#pragma once

#include <QWidget>

class QLabel;

namespace stepwell {

class Selection;

class MarkBar : public QWidget {
  Q_OBJECT
public:
  explicit MarkBar(Selection &selection);

protected:
  void changeEvent(QEvent *event) override;

private:
  void refresh();

  Selection &selection;
  QLabel *symbol;
  QLabel *count;
};

} // namespace stepwell
