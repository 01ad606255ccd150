// Asks the user to choose, without blocking.
#include "views/dialogs/Question.h"

#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/dialogs/Dialogs.h"

#include <QBoxLayout>
#include <QDialog>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTreeWidget>

namespace stepwell {

void ask(QWidget *parent, const QString &question, const QString &details,
         const std::vector<Answer> &answers) {
  auto *dialog = new QDialog(parent);
  dialog->setObjectName("question");
  dialog->setAccessibleName(question);
  dialog->setAccessibleDescription(details);

  QLabel *title = wrappedLabel(question);
  title->setFont(scaledFont(1.15, QFont::DemiBold));
  title->setMinimumWidth(480);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  auto *column = new QVBoxLayout(dialog);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSpacing(12);
  column->setSizeConstraint(QLayout::SetFixedSize);
  column->addWidget(title);
  column->addWidget(wrappedLabel(details));
  column->addWidget(buttons);
  for (const Answer &answer : answers) {
    QPushButton *button = buttons->addButton(answer.text, QDialogButtonBox::AcceptRole);
    QObject::connect(button, &QPushButton::clicked, dialog, [dialog, then = answer.then] {
      dialog->accept();
      then();
    });
    if (&answer == &answers.front()) {
      button->setDefault(true);
      button->setFocus();
    }
  }
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  openDialog(dialog);
}

void askWhich(QWidget *parent, const QString &title, const QString &question,
              const std::vector<Choice> &choices, const QString &current,
              const std::function<void(const QString &)> &then) {
  auto *dialog = new QDialog(parent);
  dialog->setWindowTitle(title);
  dialog->resize(640, 340);
  auto *list = new QTreeWidget;
  list->setObjectName("choices");
  list->setAccessibleName(question);
  list->setColumnCount(2);
  list->setHeaderHidden(true);
  list->setRootIsDecorated(false);
  list->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
  for (const Choice &choice : choices) {
    auto *item = new QTreeWidgetItem(list, {choice.name, choice.detail});
    item->setForeground(1, theme().muted);
    if (&choice == &choices.front() || choice.name == current)
      list->setCurrentItem(item);
  }
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Open | QDialogButtonBox::Cancel);
  auto *column = new QVBoxLayout(dialog);
  column->setContentsMargins(18, 16, 18, 14);
  column->setSpacing(12);
  column->addWidget(wrappedLabel(question));
  column->addWidget(list, 1);
  column->addWidget(buttons);
  list->setFocus();
  QObject::connect(list, &QTreeWidget::itemDoubleClicked, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, parent, [list, then] {
    if (const QTreeWidgetItem *item = list->currentItem())
      then(item->text(0));
  });
  openDialog(dialog);
}

} // namespace stepwell
