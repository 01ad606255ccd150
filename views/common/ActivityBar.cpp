// Shows the work in hand, with its progress and a way to cancel it.
#include "views/common/ActivityBar.h"

#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QToolButton>

namespace stepwell {

ActivityBar::ActivityBar(Session &session, QWidget *parent) : QWidget(parent) {
  QLabel *label = plainLabel();
  auto *progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedWidth(160);
  progress->setAccessibleName(tr("Progress"));
  QToolButton *cancel = iconButton("stop", tr("Cancel"), [&session] { session.jobs().cancel(); });
  cancel->setText(tr("Cancel"));
  cancel->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);

  auto *row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(10);
  row->addWidget(label);
  row->addWidget(progress);
  row->addWidget(cancel);

  auto refresh = [=, this, &session] {
    setVisible(session.jobs().busy());
    if (!session.running()) {
      label->setText(session.jobs().activity() + u'…');
      progress->setRange(0, 0);
      return;
    }
    const auto [first, end] = *session.running();
    const size_t entry = std::min(session.entriesDone(), end - 1);
    label->setText(tr("Running %1 (%2 of %3)")
                       .arg(toQt(session.route().pipeline[entry].name()),
                            numberText(entry - first + 1), numberText(end - first)));
    progress->setRange(0, end - first > 1 ? static_cast<int>(end - first) : 0);
    progress->setValue(static_cast<int>(entry - first));
  };
  connect(&session.jobs(), &JobQueue::activityChanged, this, refresh);
  connect(&session, &Session::rowsChanged, this, refresh);
  QSizePolicy policy = sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  setSizePolicy(policy);
  hide();
}

} // namespace stepwell
