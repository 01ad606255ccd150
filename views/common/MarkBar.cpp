// Counts the marks of the selected step, and walks them.
#include "views/common/MarkBar.h"

#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QToolButton>

namespace stepwell {

MarkBar::MarkBar(Selection &selection)
    : selection(selection), symbol(new QLabel), count(plainLabel()) {
  count->setObjectName("markCount");
  auto *row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 6, 2);
  row->setSpacing(4);
  row->addWidget(symbol);
  row->addWidget(count);
  row->addWidget(
      iconButton("up", tr("Previous mark (Shift+F8)"), [&selection] { selection.goToMark(-1); }));
  row->addWidget(iconButton("down", tr("Next mark (F8)"), [&selection] { selection.goToMark(1); }));
  connect(&selection, &Selection::stepChanged, this, &MarkBar::refresh);
  connect(&selection, &Selection::opChanged, this, &MarkBar::refresh);
}

void MarkBar::changeEvent(QEvent *event) {
  if (event->type() == QEvent::PaletteChange)
    refresh();
}

void MarkBar::refresh() {
  const MarkPlaces none;
  const MarkPlaces &ops = selection.facts() ? selection.facts()->marked.ops : none;
  const MarkCount all = ops.within(0, noIndex);
  QString text = marksText(all);
  if (const uint32_t op = selection.op(); std::ranges::binary_search(ops.marked, op))
    text = tr("%1 of %2")
               .arg(numberText(ops.within(0, op + 1).marked),
                    all.marked == (all.stuck > 0 ? all.stuck : all.blamed)
                        ? text
                        : tr("%1: %2").arg(numberText(all.marked), text));
  count->setText(text);
  symbol->setPixmap(markIcon(all.gravest()).pixmap(QSize(16, 16), devicePixelRatio()));
  setVisible(all.marked > 0);
}

} // namespace stepwell
