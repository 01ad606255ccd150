// The pipeline as text, kept in step with the list.
#include "views/steps/PipelineEditor.h"

#include "core/plan/PipelineLines.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>
#include <QSyntaxHighlighter>

namespace stepwell {
namespace {

class Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
  void highlightBlock(const QString &line) override {
    // One grey that reads in both themes, as formats outlast a change of theme.
    if (line.startsWith('#') || line.startsWith("//"))
      setFormat(0, static_cast<int>(line.size()), QColor(125, 134, 146));
  }
};

} // namespace

PipelineEditor::PipelineEditor(Session &session, QWidget *parent)
    : QWidget(parent), session(session), editor(new QPlainTextEdit),
      error(wrappedLabel({}, "error")), buttons(new QWidget), apply(new QPushButton(tr("Apply"))) {
  editor->setObjectName("pipelineText");
  editor->setAccessibleName(tr("Pipeline as text"));
  editor->setFont(codeFont());
  editor->setLineWrapMode(QPlainTextEdit::NoWrap);
  editor->setTabChangesFocus(true);
  editor->setPlaceholderText(tr("A pass on each line, or a pasted command"));
  new Highlighter(editor->document());
  error->setObjectName("pipelineError");
  error->setContentsMargins(8, 4, 8, 0);
  apply->setObjectName("applyText");
  apply->setToolTip("Ctrl+Enter");
  auto *drop = new QPushButton(tr("Revert"));
  auto *row = new QHBoxLayout(buttons);
  row->setContentsMargins(8, 4, 8, 4);
  row->addStretch();
  for (QPushButton *button : {drop, apply}) {
    button->setProperty("role", "small");
    row->addWidget(button);
  }
  QBoxLayout *column = tightColumn(this);
  column->addWidget(editor, 1);
  column->addWidget(error);
  column->addWidget(buttons);
  setFocusProxy(editor);

  connect(drop, &QPushButton::clicked, this, &PipelineEditor::revert);
  connect(apply, &QPushButton::clicked, this, [this] { emit submitted(editor->toPlainText()); });
  new QShortcut(tr("Ctrl+Return"), editor, apply, &QPushButton::click, Qt::WidgetShortcut);
  connect(editor, &QPlainTextEdit::textChanged, this, &PipelineEditor::updateButtons);
  connect(&session.jobs(), &JobQueue::activityChanged, this, &PipelineEditor::updateButtons);
  connect(&session, &Session::routeChanged, this, &PipelineEditor::followRoute);
  connect(&session, &Session::modelChanged, this, &PipelineEditor::revert);
  revert();
}

bool PipelineEditor::typedIn() const { return editor->toPlainText() != shown; }

void PipelineEditor::followRoute() {
  if (!typedIn())
    return revert();
  showError(tr("The steps have changed since you began to type. Apply replaces them."));
}

void PipelineEditor::revert() {
  const int position = editor->textCursor().position();
  editor->setPlainText(toQt(toLines(session.route().pipeline)));
  shown = editor->toPlainText();
  QTextCursor cursor = editor->textCursor();
  cursor.setPosition(std::min(position, static_cast<int>(shown.size())));
  editor->setTextCursor(cursor);
  error->hide();
  updateButtons();
}

void PipelineEditor::showEntry(size_t entry) {
  if (typedIn() || editor->hasFocus())
    return;
  for (QTextBlock line = editor->document()->begin(); line.isValid(); line = line.next())
    if (!line.text().isEmpty() && !line.text().startsWith('#') && entry-- == 0)
      return editor->setTextCursor(QTextCursor(line));
}

void PipelineEditor::showError(const QString &message) {
  error->setText(message);
  error->show();
}

void PipelineEditor::updateButtons() {
  buttons->setVisible(typedIn() || !error->isHidden());
  apply->setEnabled(session.ready());
}

} // namespace stepwell
