// The fixes that have passed their trial, each with a button, and how the search for more stands.
#pragma once

#include "core/session/Advisor.h"

#include <QScrollArea>

class QBoxLayout;
class QLabel;
class QProgressBar;
class QPushButton;

namespace stepwell {

class FixList : public QScrollArea {
  Q_OBJECT
public:
  FixList(Session &session, Advisor &advisor, QAction *findRoute, QWidget *parent = nullptr);

signals:
  void chosen(const stepwell::Fix &fix);

private:
  void refresh();
  QWidget *cardFor(const Fix &fix);

  Advisor &advisor;
  QWidget *cards;
  QLabel *status;
  QProgressBar *progress;
  QPushButton *toggle;
  QPushButton *route;
};

} // namespace stepwell
