// The commands that change steps in place: their order, their options and their IR.
#pragma once

#include "core/session/Branch.h"

#include <QObject>

#include <optional>

class QAction;

namespace stepwell {

class MessageBar;
class Selection;
class Session;
class StepsPanel;

/// After each change, the pipeline runs again as far as it had run.
class StepActions : public QObject {
  Q_OBJECT
public:
  StepActions(Selection &selection, StepsPanel &panel, MessageBar &messages, QWidget *window);

  QList<QAction *> all() const { return {editOptions, editIr, toggle, moveUp, moveDown}; }

private:
  void updateEnabled();
  /// `selected` is an entry of the new pipeline. It runs at least as far as `runTo`.
  void change(Route route, std::optional<size_t> selected, size_t runTo = 0);
  void move(size_t entry, size_t before);
  void toggleSelected();
  void askForOptions();
  void askForIr();
  void applyText(const QString &text);

  Selection &selection;
  Session &session;
  StepsPanel &panel;
  MessageBar &messages;
  QWidget *window;
  QAction *editOptions;
  QAction *editIr;
  QAction *toggle;
  QAction *moveUp;
  QAction *moveDown;
};

} // namespace stepwell
