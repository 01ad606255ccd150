// Small widgets that several views use.
#include "views/common/Widgets.h"

#include "views/common/Theme.h"
#include "views/common/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QHelpEvent>
#include <QPainter>
#include <QPushButton>
#include <QSettings>
#include <QSplitter>
#include <QStyle>
#include <QToolButton>
#include <QToolTip>

namespace stepwell {

namespace {

class TipSource : public QObject {
public:
  TipSource(QWidget *widget, std::function<QString(const QPoint &)> tipAt)
      : QObject(widget), tipAt(std::move(tipAt)) {}

protected:
  bool eventFilter(QObject *watched, QEvent *event) override {
    if (event->type() != QEvent::ToolTip)
      return false;
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), plainTip(tipAt(help->pos())),
                       qobject_cast<QWidget *>(watched));
    return true;
  }

private:
  std::function<QString(const QPoint &)> tipAt;
};

} // namespace

QLabel *plainLabel(const QString &text, const char *role) {
  auto *label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setProperty("role", role);
  return label;
}

QLabel *wrappedLabel(const QString &text, const char *role) {
  QLabel *label = plainLabel(text, role);
  label->setWordWrap(true);
  label->setMinimumWidth(60);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

void setRole(QWidget *widget, const char *role) {
  widget->setProperty("role", role);
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
}

void setTipSource(QWidget *widget, std::function<QString(const QPoint &)> tipAt) {
  widget->installEventFilter(new TipSource(widget, std::move(tipAt)));
}

QAction *makeSwitch(QObject *owner, const char *name, const QString &iconName, const QString &text,
                    const QString &keys) {
  auto *action = new QAction(icon(iconName), text, owner);
  action->setObjectName(name);
  action->setShortcut(keys);
  action->setToolTip(action->toolTip() + " (" + keys + ')');
  action->setCheckable(true);
  return action;
}

void rememberSwitch(QAction *action) {
  const QString name = action->objectName();
  action->setChecked(QSettings().value(name).toBool());
  QObject::connect(action, &QAction::toggled, [name](bool on) { QSettings().setValue(name, on); });
}

QToolButton *toolButton(QAction *action) {
  auto *button = new QToolButton;
  button->setDefaultAction(action);
  button->setAccessibleName(action->iconText());
  return button;
}

QPushButton *buttonFor(QAction *action, const char *role) {
  auto *button = new QPushButton(action->text().remove('&'));
  button->setProperty("role", role);
  button->setToolTip(action->statusTip());
  button->setEnabled(action->isEnabled());
  QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
  return button;
}

QToolButton *iconButton(const QString &iconName, const QString &title,
                        std::function<void()> action) {
  auto *button = new QToolButton;
  button->setIcon(icon(iconName));
  button->setToolTip(title);
  button->setAccessibleName(title);
  QObject::connect(button, &QToolButton::clicked, button, std::move(action));
  return button;
}

QBoxLayout *tightColumn(QWidget *parent) {
  auto *column = new QVBoxLayout(parent);
  column->setContentsMargins({});
  column->setSpacing(0);
  return column;
}

QBoxLayout *addStrip(QBoxLayout *column) {
  auto *strip = new QFrame;
  strip->setProperty("role", "strip");
  column->addWidget(strip);
  auto *row = new QHBoxLayout(strip);
  row->setContentsMargins(12, 2, 6, 3);
  row->setSpacing(2);
  return row;
}

QSplitter *splitPanes(Qt::Orientation orientation, const QWidgetList &panes, QList<int> shares) {
  auto *splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  for (QWidget *pane : panes)
    splitter->addWidget(pane);
  // Sizes that cannot fit are cut down in proportion.
  for (int &share : shares)
    share *= 100;
  if (!shares.isEmpty())
    splitter->setSizes(shares);
  return splitter;
}

void clearLayout(QLayout &layout) {
  while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)})
    delete item->widget();
}

ElidedLabel::ElidedLabel(const char *role, Qt::TextElideMode mode) : mode(mode) {
  setTextFormat(Qt::PlainText);
  setProperty("role", role);
}

void ElidedLabel::paintEvent(QPaintEvent * /*event*/) {
  QPainter painter(this);
  painter.setPen(palette().color(foregroundRole()));
  painter.drawText(contentsRect(), static_cast<int>(alignment()),
                   fontMetrics().elidedText(text(), mode, contentsRect().width() + 1));
}

Refresher::Refresher(QWidget *view, std::function<void()> refresh)
    : QObject(view), view(view), refresh(std::move(refresh)) {
  view->installEventFilter(this);
}

void Refresher::request() {
  // A dock behind another's tab counts as visible. Qt only moves it out of the window.
  const auto *dock = qobject_cast<QDockWidget *>(view->parentWidget());
  if (dock != nullptr)
    connect(dock, &QDockWidget::visibilityChanged, this, &Refresher::catchUp, Qt::UniqueConnection);
  stale = !view->isVisible() ||
          (dock != nullptr && !dock->isFloating() && dock->geometry().right() < 0);
  if (!stale)
    refresh();
}

void Refresher::catchUp(bool shown) {
  if (shown && std::exchange(stale, false))
    refresh();
}

bool Refresher::eventFilter(QObject * /*watched*/, QEvent *event) {
  catchUp(event->type() == QEvent::Show);
  return false;
}

} // namespace stepwell
