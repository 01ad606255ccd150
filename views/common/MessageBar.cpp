// A bar that tells of an error or a choice made, without stopping the user.
#include "views/common/MessageBar.h"

#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QAction>
#include <QBoxLayout>
#include <QPushButton>
#include <QToolButton>

namespace stepwell {

MessageBar::MessageBar(QWidget *parent)
    : QFrame(parent), symbol(new QLabel), label(plainLabel()),
      button(new QPushButton(tr("Offer"))) {
  button->setObjectName("offer");
  button->setProperty("role", "small");
  connect(button, &QPushButton::clicked, this, [this] { offered->trigger(); });
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setMinimumWidth(100);
  auto *row = new QHBoxLayout(this);
  row->setContentsMargins(12, 4, 6, 5);
  row->setSpacing(8);
  row->addWidget(symbol);
  row->addWidget(label, 1);
  row->addWidget(button);
  row->addWidget(iconButton("close", tr("Dismiss"), [this] { clear(); }), 0, Qt::AlignTop);
  hide();
}

void MessageBar::report(const Status &status) {
  if (!status && status.error().kind != Error::Kind::Cancelled)
    present(worded(status.error()), true);
}

void MessageBar::reportWritten(const Result<std::vector<std::string>> &files) {
  if (!files)
    return report(files.error());
  addNotes({tr("Wrote %1").arg(toQtList(*files).join(", ")).toStdString()});
}

void MessageBar::addNotes(const Notes &notes) {
  if (notes.empty())
    return;
  QStringList lines = showsError ? QStringList() : text().split('\n', Qt::SkipEmptyParts);
  for (const Note &note : notes)
    lines.append(worded(note));
  lines.removeDuplicates();
  present(lines.join('\n'), false);
}

void MessageBar::offer(QAction *action, const QString &text) {
  offered = action;
  button->setText(text);
  button->show();
}

void MessageBar::withdrawOffer() { button->hide(); }

void MessageBar::clear() {
  label->clear();
  hide();
}

QString MessageBar::text() const { return label->text(); }

void MessageBar::present(const QString &text, bool error) {
  showsError = error;
  withdrawOffer();
  label->setText(text);
  symbol->setPixmap((error ? icon("failed", &Theme::error) : icon("info", &Theme::accent))
                        .pixmap(QSize(18, 18), devicePixelRatio()));
  setRole(this, error ? "error" : "note");
  show();
}

} // namespace stepwell
