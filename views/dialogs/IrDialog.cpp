// Lets the user edit a step's IR as text.
#include "views/dialogs/IrDialog.h"

#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/dialogs/Question.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QTextBlock>

namespace stepwell {

IrDialog::IrDialog(const QString &text, int line, const QString &after, QWidget *parent)
    : QDialog(parent), editor(new QPlainTextEdit), search(new QLineEdit),
      error(wrappedLabel({}, "error")) {
  setWindowTitle(tr("Edit the IR after %1").arg(after));
  resize(parent->size() * 0.85);
  editor->setObjectName("irText");
  editor->setAccessibleName(tr("IR"));
  editor->setFont(codeFont());
  editor->setLineWrapMode(QPlainTextEdit::NoWrap);
  editor->setTabChangesFocus(true);
  editor->setPlainText(text);
  search->setAccessibleName(tr("Find"));
  search->setPlaceholderText(tr("Find (Ctrl+F)"));
  search->setFixedWidth(240);
  error->setObjectName("irError");
  error->hide();

  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton *apply = buttons->addButton(tr("Apply"), QDialogButtonBox::AcceptRole);
  apply->setObjectName("applyIr");
  apply->setToolTip("Ctrl+Enter");
  QLabel *place = plainLabel({}, "muted");
  auto *header = new QHBoxLayout;
  header->addWidget(wrappedLabel(tr("Your text becomes a step, and the pipeline goes on from it. A "
                                    "handle such as dense_resource<w_…> keeps its weight.")),
                    1);
  header->addWidget(search);
  auto *footer = new QHBoxLayout;
  footer->addWidget(place);
  footer->addWidget(buttons, 1);
  auto *column = new QVBoxLayout(this);
  column->setSpacing(10);
  column->addLayout(header);
  column->addWidget(editor, 1);
  column->addWidget(error);
  column->addLayout(footer);

  auto showPlace = [this, place] {
    const QTextCursor cursor = editor->textCursor();
    place->setText(
        tr("Line %1, column %2").arg(cursor.blockNumber() + 1).arg(cursor.positionInBlock() + 1));
  };
  connect(editor, &QPlainTextEdit::cursorPositionChanged, this, showPlace);
  connect(apply, &QPushButton::clicked, this, [this] { emit submitted(editor->toPlainText()); });
  connect(buttons, &QDialogButtonBox::rejected, this, &IrDialog::reject);
  new QShortcut(tr("Ctrl+Return"), this, apply, &QPushButton::click);
  new QShortcut(QKeySequence::Find, this, this, [this] { search->setFocus(Qt::TabFocusReason); });
  goTo(line, 0);
  showPlace();
}

void IrDialog::goTo(int line, int column) {
  if (const QTextBlock block = editor->document()->findBlockByNumber(line); block.isValid()) {
    QTextCursor cursor(block);
    cursor.setPosition(block.position() + std::clamp(column, 0, block.length() - 1));
    editor->setTextCursor(cursor);
    editor->centerCursor();
  }
  editor->setFocus();
}

void IrDialog::findNext() {
  QTextCursor found = editor->document()->find(search->text(), editor->textCursor());
  if (found.isNull())
    found = editor->document()->find(search->text());
  if (!found.isNull())
    editor->setTextCursor(found);
}

void IrDialog::showError(const Error &fault) {
  error->setText(worded(fault, 600));
  error->show();
  if (const FileLocation &at = fault.location; at.line > 0)
    goTo(static_cast<int>(at.line) - 1, static_cast<int>(std::max(at.column, 1U)) - 1);
}

void IrDialog::keyPressEvent(QKeyEvent *event) {
  // In the search field, Enter must not apply the edit.
  const bool enter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (enter && focusWidget() == search)
    return findNext();
  QDialog::keyPressEvent(event);
}

void IrDialog::reject() {
  if (!editor->document()->isModified())
    return QDialog::reject();
  ask(this, tr("Discard your edit?"), tr("It has not been applied."),
      {{tr("Keep Editing"), [] {}}, {tr("Discard"), [this] { QDialog::reject(); }}});
}

} // namespace stepwell
