// Small widgets that several views use.
#pragma once

#include <QFrame>
#include <QLabel>

#include <functional>

class QBoxLayout;
class QPushButton;
class QSplitter;
class QToolButton;

namespace stepwell {

/// A label that never reads its text as markup. `role` selects a rule of the style sheet.
QLabel *plainLabel(const QString &text = {}, const char *role = "");
/// A plain label that wraps, and whose text can be selected.
QLabel *wrappedLabel(const QString &text = {}, const char *role = "");
/// Selects another rule of the style sheet for a widget that may be showing.
void setRole(QWidget *widget, const char *role);
/// Has `tipAt` give the tool tip for each point of the widget, as plain text.
void setTipSource(QWidget *widget, std::function<QString(const QPoint &)> tipAt);

/// A checkable action. `name` is its object name.
QAction *makeSwitch(QObject *owner, const char *name, const QString &iconName, const QString &text,
                    const QString &keys);
/// Sets a switch as the settings have it under its name, and keeps it there.
void rememberSwitch(QAction *action);
/// A button that shows only the action's icon.
QToolButton *toolButton(QAction *action);
/// A button that triggers an action, and is enabled when that is.
QPushButton *buttonFor(QAction *action, const char *role = "");
/// A button that shows only its icon.
QToolButton *iconButton(const QString &iconName, const QString &title,
                        std::function<void()> action);
/// Gives `parent` a vertical layout with no margins and no spacing.
QBoxLayout *tightColumn(QWidget *parent);
/// Adds a bar to the top of a view's column, and returns the bar's own layout.
QBoxLayout *addStrip(QBoxLayout *column);
/// Panes between thin handles. `shares` give their sizes in percent.
QSplitter *splitPanes(Qt::Orientation orientation, const QWidgetList &panes,
                      QList<int> shares = {});
/// Deletes the widgets of a layout.
void clearLayout(QLayout &layout);

/// One line of plain text that gives way, with an ellipsis, rather than widen its window.
class ElidedLabel : public QLabel {
public:
  explicit ElidedLabel(const char *role = "", Qt::TextElideMode mode = Qt::ElideRight);
  QSize minimumSizeHint() const override { return {0, QLabel::minimumSizeHint().height()}; }

protected:
  void paintEvent(QPaintEvent *event) override;

private:
  Qt::TextElideMode mode;
};

/// Refreshes a view at once if it is visible, and else once, when it is next shown.
class Refresher : public QObject {
  Q_OBJECT
public:
  Refresher(QWidget *view, std::function<void()> refresh);
  void request();

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;

private:
  void catchUp(bool shown);

  QWidget *view;
  std::function<void()> refresh;
  bool stale = false;
};

} // namespace stepwell
