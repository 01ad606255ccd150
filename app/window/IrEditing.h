// Makes the text in the editor a step of the pipeline, shortly after the typing stops.
#pragma once

#include "core/session/Branch.h"

#include <QTimer>

#include <optional>

class QAction;

namespace stepwell {

class EditorPane;
class MessageBar;
class Selection;
class Session;

class IrEditing : public QObject {
  Q_OBJECT
public:
  IrEditing(Selection &selection, EditorPane &pane, MessageBar &messages, QWidget *window);

  /// Opens the editor on the selected step.
  void open();
  /// Whether the editor holds text that the pipeline does not.
  bool hasLooseText() const;
  /// If it does, says no and asks. It then closes the window itself.
  bool mayCloseWindow();

  /// Opens the editor, goes to it, or from within it closes it.
  QAction *const toggle;

private:
  void updateEnabled();
  void hidePane();
  void load(const std::string &text);
  void close();
  void askToDiscard(const std::function<void()> &then);
  void apply();
  void adopt(const Entry &edit);
  void followRoute();

  Selection &selection;
  Session &session;
  EditorPane &pane;
  MessageBar &messages;
  QWidget *window;
  QTimer pause;
  /// The entries in front of the edit.
  Pipeline front;
  /// The edit, once the pipeline has it.
  std::optional<Entry> applied;
  /// The editor's text as it was loaded, or last applied.
  QString settled;
  /// The text waits for the work in hand to end.
  bool waiting = false;
  /// The last step for undo is this editor's.
  bool amends = false;
  bool adopting = false;
};

} // namespace stepwell
