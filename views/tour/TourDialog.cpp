// The guided tour of the bridge, a chapter at a time.
#include "views/tour/TourDialog.h"

#include "core/ir/Tokens.h"
#include "views/code/CodePainter.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSyntaxHighlighter>

namespace stepwell {
namespace {

class Highlighter : public QSyntaxHighlighter {
public:
  using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
  void highlightBlock(const QString &text) override {
    // One byte for each character, so that a token's place is the same in both.
    const QByteArray line = text.toLatin1();
    for (const Token &token : tokenize({line.data(), static_cast<size_t>(line.size())}))
      setFormat(static_cast<int>(token.start), static_cast<int>(token.length),
                colourOf(token.kind));
  }
};

QPlainTextEdit *codeBox(const char *name, const QString &title) {
  auto *box = new QPlainTextEdit;
  box->setObjectName(name);
  box->setAccessibleName(title);
  box->setReadOnly(true);
  box->setTabChangesFocus(true);
  box->setFont(codeFont());
  new Highlighter(box->document());
  return box;
}

} // namespace

TourDialog::TourDialog(Tour made, const QString &model, QWidget *parent)
    : QDialog(parent), tour(std::move(made)), model(model), contents(new QListWidget),
      title(plainLabel()), purpose(wrappedLabel()), source(wrappedLabel({}, "muted")),
      before(codeBox("before", tr("Before"))), after(codeBox("after", tr("After"))),
      command(new QLineEdit), visit(new QPushButton(tr("Show This &Step"))),
      back(new QPushButton(tr("&Back"))), next(new QPushButton(tr("&Next"))) {
  setWindowTitle(tr("Tour of the Bridge"));
  setAttribute(Qt::WA_DeleteOnClose);
  resize(1080, 660);
  contents->setAccessibleName(tr("Chapters"));
  contents->setSpacing(3);
  for (const Chapter &chapter : tour.chapters)
    contents->addItem(QString("%1   %2").arg(contents->count() + 1).arg(toQt(chapter.title)));
  contents->setFixedWidth(contents->sizeHintForColumn(0) + 24);
  auto *row = new QHBoxLayout(this);
  row->setSpacing(16);
  row->addWidget(contents);
  row->addLayout(addChapterView(), 1);

  connect(contents, &QListWidget::currentRowChanged, this, &TourDialog::showChapter);
  connect(back, &QPushButton::clicked, this,
          [this] { contents->setCurrentRow(contents->currentRow() - 1); });
  connect(next, &QPushButton::clicked, this, [this] {
    if (contents->currentRow() + 1 == contents->count())
      return accept();
    contents->setCurrentRow(contents->currentRow() + 1);
  });
  connect(visit, &QPushButton::clicked, this,
          [this] { emit stepWanted(tour.plan, tour.chapters[contents->currentRow()].entries); });
  contents->setCurrentRow(0);
}

QLayout *TourDialog::addChapterView() {
  title->setFont(scaledFont(1.4, QFont::DemiBold));
  command->setReadOnly(true);
  command->setFont(codeFont());
  command->setAccessibleName(tr("Command"));
  auto *copy = new QPushButton(tr("&Copy"));
  connect(copy, &QPushButton::clicked, this,
          [this] { QApplication::clipboard()->setText(command->text()); });
  auto *commandRow = new QHBoxLayout;
  commandRow->addWidget(command, 1);
  commandRow->addWidget(copy);

  visit->setObjectName("visitStep");
  visit->setToolTip(tr("Loads the preset to LLVM, and selects this step in the main window."));
  next->setProperty("role", "primary");
  next->setDefault(true);
  auto *buttons = new QHBoxLayout;
  buttons->addWidget(visit);
  buttons->addWidget(source, 1);
  buttons->addWidget(back);
  buttons->addWidget(next);

  auto *column = new QVBoxLayout;
  column->setSpacing(6);
  column->addWidget(title);
  column->addWidget(purpose);
  column->addSpacing(4);
  column->addWidget(plainLabel(tr("Before"), "muted"));
  column->addWidget(before, 2);
  column->addWidget(plainLabel(tr("After"), "muted"));
  column->addWidget(after, 3);
  column->addLayout(commandRow);
  column->addSpacing(4);
  column->addLayout(buttons);
  return column;
}

void TourDialog::showChapter(int index) {
  const Chapter &chapter = tour.chapters[index];
  const bool own = chapter.borrowedFrom.empty();
  title->setText(toQt(chapter.title));
  purpose->setText(toQt(chapter.purpose));
  before->setPlainText(toQt(chapter.before));
  after->setPlainText(toQt(chapter.after));
  command->setText(toQt(chapter.command));
  command->setCursorPosition(0);
  source->setText(own ? tr("These ops are from %1.").arg(model)
                      : tr("%1 has no example of this, so these ops are from the sample “%2”.")
                            .arg(model, toQt(chapter.borrowedFrom)));
  visit->setEnabled(own);
  back->setEnabled(index > 0);
  next->setText(index + 1 < contents->count() ? tr("&Next") : tr("&Done"));
}

} // namespace stepwell
