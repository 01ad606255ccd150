// A bar that tells of an error or a choice made, without stopping the user.
#pragma once

#include "core/base/Note.h"

#include <QFrame>

#include <string>
#include <vector>

class QLabel;
class QPushButton;

namespace stepwell {

class MessageBar : public QFrame {
  Q_OBJECT
public:
  explicit MessageBar(QWidget *parent = nullptr);

  /// Shows the error, if there is one and the user did not cause it by cancelling.
  void report(const Status &status);
  /// Calls report(), for when some work has ended.
  auto reporter() {
    return [this](const Status &status) { report(status); };
  }
  /// Names the files that were written, or else the error.
  void reportWritten(const Result<std::vector<std::string>> &files);
  /// Adds to the notes that are showing.
  void addNotes(const Notes &notes);
  /// Puts a button beside the notes that are showing, until the next message.
  void offer(QAction *action, const QString &text);
  void withdrawOffer();
  void clear();
  QString text() const;

private:
  void present(const QString &text, bool error);

  QLabel *symbol;
  QLabel *label;
  QPushButton *button;
  QAction *offered = nullptr;
  bool showsError = false;
};

} // namespace stepwell
