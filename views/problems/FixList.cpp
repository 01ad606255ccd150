// The fixes that have passed their trial, each with a button, and how the search for more stands.
#include "views/problems/FixList.h"

#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QProgressBar>
#include <QPushButton>

namespace stepwell {
namespace {

QString statusOf(const Advice &advice) {
  switch (advice.phase) {
  case Advice::Phase::Explaining:
    return QObject::tr("Looking for the causes…");
  case Advice::Phase::TryingFixes:
    return advice.fixes.empty() ? QObject::tr("Trying fixes on a copy…")
                                : QObject::tr("Trying more fixes…");
  case Advice::Phase::Stopped:
    return advice.error.empty() ? QObject::tr("The search was stopped.")
                                : shortened(advice.error, 400);
  case Advice::Phase::Done:
    break;
  }
  return advice.fixes.empty() ? QObject::tr("None of the usual fixes works here.")
                              : QObject::tr("Each was tried on a copy, and works.");
}

} // namespace

FixList::FixList(Session &session, Advisor &advisor, QAction *findRoute, QWidget *parent)
    : QScrollArea(parent), advisor(advisor), cards(new QWidget), status(wrappedLabel({}, "muted")),
      progress(new QProgressBar), toggle(new QPushButton(tr("Stop"))),
      route(buttonFor(findRoute, "small")) {
  setAccessibleName(tr("Fixes"));
  status->setObjectName("fixStatus");
  progress->setRange(0, 0);
  progress->setTextVisible(false);
  progress->setFixedWidth(50);
  toggle->setObjectName("toggleAdvice");
  toggle->setProperty("role", "small");
  tightColumn(cards)->setSpacing(6);
  QLabel *heading = plainLabel(tr("Fixes"));
  heading->setFont(scaledFont(1, QFont::DemiBold));

  auto *footer = new QHBoxLayout;
  footer->addWidget(status, 1);
  footer->addWidget(progress);
  footer->addWidget(toggle);
  footer->addWidget(route);
  auto *sheet = new QWidget;
  sheet->setProperty("role", "sheet");
  auto *column = new QVBoxLayout(sheet);
  column->setContentsMargins(10, 10, 10, 10);
  column->addWidget(heading);
  column->addWidget(cards);
  column->addLayout(footer);
  column->addStretch();
  setWidget(sheet);
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  connect(&advisor, &Advisor::changed, this, &FixList::refresh);
  connect(&session.jobs(), &JobQueue::activityChanged, this,
          [this, &session] { cards->setEnabled(session.ready()); });
  connect(toggle, &QPushButton::clicked, this,
          [&advisor] { advisor.advice().atWork() ? advisor.stop() : advisor.resume(); });
}

void FixList::refresh() {
  const Advice &advice = advisor.advice();
  // Fixes are only ever added or all dropped, and a card must not move from under the pointer.
  QLayout *list = cards->layout();
  while (std::cmp_greater(list->count(), advice.fixes.size())) {
    const std::unique_ptr<QLayoutItem> item(list->takeAt(0));
    item->widget()->hide();
    item->widget()->deleteLater();
  }
  for (size_t i = list->count(); i < advice.fixes.size(); ++i)
    list->addWidget(cardFor(advice.fixes[i]));
  cards->setVisible(!advice.fixes.empty());
  status->setText(statusOf(advice));
  progress->setVisible(advice.atWork());
  toggle->setText(advice.atWork() ? tr("Stop") : tr("Go On"));
  toggle->setVisible(advice.phase != Advice::Phase::Done);
  route->setVisible(!advice.atWork());
}

QWidget *FixList::cardFor(const Fix &fix) {
  QLabel *title = wrappedLabel(toQt(fix.title));
  title->setFont(scaledFont(1, QFont::DemiBold));
  auto *apply = new QPushButton(tr("Apply"));
  apply->setObjectName("apply");
  apply->setAccessibleName(tr("Apply: %1").arg(title->text()));
  apply->setToolTip(tr("Changes the pipeline and runs it. Ctrl+Z undoes that."));
  apply->setProperty("role", fix.caveat.empty() ? "primary" : "");
  connect(apply, &QPushButton::clicked, this, [this, fix] { emit chosen(fix); });

  auto *top = new QHBoxLayout;
  top->addWidget(title, 1);
  top->addWidget(apply, 0, Qt::AlignTop);
  auto *card = new QFrame;
  card->setProperty("role", "fix");
  auto *column = new QVBoxLayout(card);
  column->setContentsMargins(9, 7, 7, 8);
  column->setSpacing(4);
  column->addLayout(top);
  if (!fix.description.empty())
    column->addWidget(wrappedLabel(toQt(fix.description), "muted"));
  if (!fix.caveat.empty())
    column->addWidget(wrappedLabel(caveatText(fix), "caveat"));
  if (!fix.settings.empty()) {
    const QString code = toQt(fix.settings);
    auto *copy = new QPushButton(tr("Copy as Converter Settings"));
    copy->setProperty("role", "small");
    copy->setToolTip("<pre>" + code.toHtmlEscaped() + "</pre>");
    connect(copy, &QPushButton::clicked, this,
            [code] { QApplication::clipboard()->setText(code); });
    column->addWidget(copy, 0, Qt::AlignLeft);
  }
  return card;
}

} // namespace stepwell
