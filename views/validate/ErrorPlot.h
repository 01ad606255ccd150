// Each element's error against its reference value, with the band that is allowed.
#pragma once

#include "core/evaluate/Agreement.h"

#include <QWidget>

namespace stepwell {

class ErrorPlot : public QWidget {
  Q_OBJECT
public:
  explicit ErrorPlot(QWidget *parent = nullptr);

  void setErrors(std::vector<ErrorPoint> errors);

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  std::vector<ErrorPoint> points;
};

} // namespace stepwell
