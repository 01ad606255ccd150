// Finds any of a window's commands or docks by name, and runs it.
#include "views/dialogs/CommandPalette.h"

#include "core/base/Fuzzy.h"
#include "views/common/Theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTreeWidget>

namespace stepwell {
namespace {

QString titleOf(const QAction &action) {
  static const QRegularExpression mnemonic("&(.)");
  return action.text().replace(mnemonic, "\\1");
}

} // namespace

CommandPalette::CommandPalette(QMainWindow *window)
    : QDialog(window), query(new QLineEdit), list(new QTreeWidget) {
  setWindowTitle(tr("Commands"));

  resize(640, 420);
  collect(window->menuBar()->actions(), {});
  QList<QAction *> named = window->findChildren<QAction *>();
  named.removeIf([](const QAction *action) { return action->objectName().isEmpty(); });
  collect(named, {});
  for (QDockWidget *dock : window->findChildren<QDockWidget *>()) {
    auto *visit = new QAction(tr("Go to %1").arg(dock->windowTitle()), this);
    visit->setEnabled(dock->toggleViewAction()->isEnabled());
    connect(visit, &QAction::triggered, dock, [dock] {
      dock->show();
      dock->raise();
      dock->widget()->setFocus();
    });
    collect({visit}, {});
  }

  query->setObjectName("paletteQuery");
  query->setAccessibleName(tr("Command"));
  query->setPlaceholderText(tr("Type a command"));
  list->setObjectName("paletteList");
  list->setAccessibleName(tr("Commands"));
  list->setColumnCount(2);
  list->setHeaderHidden(true);
  list->setRootIsDecorated(false);
  list->setFocusPolicy(Qt::NoFocus);
  list->header()->setStretchLastSection(false);
  list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  list->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
  auto *column = new QVBoxLayout(this);
  column->addWidget(query);
  column->addWidget(list);
  connect(query, &QLineEdit::textChanged, this, &CommandPalette::search);
  connect(query, &QLineEdit::returnPressed, this, &CommandPalette::runCurrent);
  connect(list, &QTreeWidget::clicked, this, &CommandPalette::runCurrent);
  search();
}

void CommandPalette::collect(const QList<QAction *> &actions, const QString &path) {
  for (QAction *action : actions) {
    if (!action->isEnabled() || !action->isVisible() || action->text().isEmpty() ||
        std::ranges::any_of(commands, [&](const Command &known) { return known.action == action; }))
      continue;
    if (QMenu *menu = action->menu()) {
      // Some menus are filled only now.
      emit menu->aboutToShow();
      collect(menu->actions(), path + titleOf(*action) + " › ");
    } else if (!path.isEmpty() || std::ranges::all_of(action->associatedObjects(), [](QObject *in) {
                 return qobject_cast<QMenu *>(in) == nullptr;
               })) {
      commands.push_back({path + titleOf(*action), action});
    }
  }
}

void CommandPalette::search() {
  const std::string words = query->text().trimmed().toStdString();
  std::vector<std::pair<size_t, size_t>> matches;
  for (size_t index = 0; index < commands.size(); ++index)
    if (const auto cost = fuzzyCost(words, commands[index].title.toStdString()))
      matches.emplace_back(words.empty() ? 0 : *cost, index);
  std::ranges::sort(matches);
  list->clear();
  for (const auto &[cost, index] : matches) {
    const Command &command = commands[index];
    if (!command.action)
      continue;
    auto *item = new QTreeWidgetItem(
        list, {command.title, command.action->shortcut().toString(QKeySequence::NativeText)});
    item->setData(0, Qt::UserRole, static_cast<int>(index));
    item->setForeground(1, theme().muted);
  }
  list->setCurrentItem(list->topLevelItem(0));
}

void CommandPalette::runCurrent() {
  if (list->currentItem() == nullptr)
    return;
  const QPointer action = commands[list->currentItem()->data(0, Qt::UserRole).toInt()].action;
  accept();
  if (action && action->isEnabled())
    action->trigger();
}

void CommandPalette::keyPressEvent(QKeyEvent *event) {
  const int by = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
  if (by == 0)
    return QDialog::keyPressEvent(event);
  if (QTreeWidgetItem *next = list->topLevelItem(list->currentIndex().row() + by))
    list->setCurrentItem(next);
}

} // namespace stepwell
