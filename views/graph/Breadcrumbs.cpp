// The path of levels above the graph, each with the marks that it holds.
#include "views/graph/Breadcrumbs.h"

#include "core/base/Printable.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QToolButton>

namespace stepwell {

Breadcrumbs::Breadcrumbs() {
  auto *row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->setAlignment(Qt::AlignLeft);
}

void Breadcrumbs::showPath(const std::vector<Graph> &graphs) {
  const size_t mostLevels = !graphs.empty() && graphs.front().marks.marked > 0 ? 4 : 5;
  clearLayout(*layout());
  auto addButton = [&](const QString &text, const QString &tip, size_t depth) {
    auto *button = new QToolButton;
    button->setText(text);
    button->setToolTip(plainTip(tip));
    connect(button, &QToolButton::clicked, this, [this, depth] { emit chosen(depth); });
    layout()->addWidget(button);
    return button;
  };
  for (size_t depth = 0; depth < graphs.size(); ++depth) {
    if (depth > 0)
      layout()->addWidget(plainLabel(QString(u'›'), "muted"));
    if (depth == 1 && graphs.size() > mostLevels) {
      depth = graphs.size() - mostLevels + 1;
      addButton(QString(u'…'), toQt(printable(graphs[depth].level.title)), depth);
      continue;
    }
    const std::string title = printable(graphs[depth].level.title);
    QToolButton *button = addButton(shortened(title, 28).remove("tf_executor.").replace('&', "&&"),
                                    toQt(title), depth);
    button->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    button->setMinimumWidth(std::min(button->sizeHint().width(), 72));
    if (const MarkCount &marks = graphs[depth].marks; marks.marked > 0) {
      button = addButton(numberText(marks.marked), tr("This level holds %1.").arg(marksText(marks)),
                         depth);
      button->setObjectName("levelMarks");
      button->setProperty("role", "count");
      button->setIcon(markIcon(marks.gravest()));
      button->setIconSize({13, 13});
      button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    }
  }
}

} // namespace stepwell
