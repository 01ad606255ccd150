// The views around the centre of the window, and how much room each gets.
#pragma once

#include <QList>
#include <QObject>

class QDockWidget;
class QMainWindow;

namespace stepwell {

class Advisor;
class MessageBar;
class PipelineActions;
class Selection;

class Docks : public QObject {
  Q_OBJECT

public:
  /// They stay hidden until show().
  Docks(QMainWindow &window, Selection &selection, Advisor &advisor, QWidget *stepsView,
        PipelineActions &pipeline, MessageBar &messages);

  /// As a saved state of the window has them, or else at their usual sizes.
  void show(const QByteArray &saved);
  const QList<QDockWidget *> &all() const { return docks; }

private:
  QDockWidget *add(const QString &title, QWidget *view, Qt::DockWidgetArea area);
  /// Those below share one place, where their tabs serve as titles.
  QDockWidget *addBelow(const QString &title, QWidget *view);
  void giveProblemsRoom(bool wanted);
  void offerRuntime(bool applies);

  QMainWindow &window;
  QList<QDockWidget *> docks;
  QDockWidget *steps = nullptr;
  QDockWidget *inspector = nullptr;
  QDockWidget *problems = nullptr;
  QDockWidget *runtime = nullptr;
  /// Of Problems, before it was given room.
  int usualHeight = 0;
};

} // namespace stepwell
