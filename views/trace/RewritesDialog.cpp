// A slider through one pass: its rewrites, each with its own diff and graph.
#include "views/trace/RewritesDialog.h"

#include "views/code/DiffPanel.h"
#include "views/code/IrPanel.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/graph/GraphPanel.h"
#include "views/trace/RewritesModel.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QSlider>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeView>

namespace stepwell {

/// noIndex if nothing happened to the op.
static uint32_t rewriteFor(const StepTrace &traced, uint32_t op) {
  if (op == noIndex || traced.tracedOp(op) == noIndex)
    return noIndex;
  const Attempts attempts = traced.index.attemptsOn(traced.tracedOp(op));
  return attempts.maker != noIndex   ? attempts.maker
         : !attempts.applied.empty() ? attempts.applied.front()
         : !attempts.failed.empty()  ? attempts.failed.front()
                                     : noIndex;
}

RewritesDialog::RewritesDialog(Session &session, const StepPtr &step, Start start, QWidget *parent)
    : QDialog(parent), selection(session),
      status(wrappedLabel(tr("Running the pass again…"), "muted")), words(new QLineEdit),
      declined(new QCheckBox(tr("Show &declined"))),
      grouped(new QCheckBox(tr("&Group by pattern"))), list(new QTreeView),
      slider(new QSlider(Qt::Horizontal)), position(plainLabel({}, "muted")),
      notes(wrappedLabel({}, "caveat")), title(wrappedLabel()),
      description(wrappedLabel({}, "muted")), views(new QTabWidget),
      body(splitPanes(Qt::Horizontal, {makeList(), makeViews()}, {40, 60})) {
  pool.setMaxThreadCount(1);
  setWindowTitle(tr("Inside %1").arg(toQt(step->pass.name)));
  resize(parent->size() * 0.92);
  status->setObjectName("traceStatus");
  status->setAlignment(Qt::AlignCenter);
  status->setMargin(24);
  body->hide();
  QBoxLayout *column = tightColumn(this);
  column->addWidget(status, 1);
  column->addWidget(body, 1);
  connect(&session, &Session::modelChanged, this, &QDialog::close);
  session.jobs().submit(
      tr("Tracing %1").arg(toQt(step->pass.name)),
      [step](Workspace &workspace, const Cancellation &cancel) {
        return traceStep(*workspace.sandbox(), step, cancel);
      },
      [self = QPointer(this), start](const Result<StepTracePtr> &made) {
        if (self && made)
          self->present(*made, start);
        else if (self)
          self->status->setText(worded(made.error()));
      });
}

RewritesDialog::~RewritesDialog() {
  closing.cancel();
  pool.waitForDone();
  delete body;
}

QWidget *RewritesDialog::makeList() {
  words->setObjectName("rewriteFilter");
  words->setAccessibleName(tr("Filter"));
  words->setPlaceholderText(tr("Filter by pattern, op or layer"));
  words->setClearButtonEnabled(true);
  declined->setObjectName("showDeclined");
  grouped->setObjectName("groupByPattern");
  list->setObjectName("rewrites");
  list->setAccessibleName(tr("Rewrites"));
  list->setUniformRowHeights(true);
  list->setIndentation(14);
  list->setTextElideMode(Qt::ElideMiddle);
  list->setFrameShape(QFrame::NoFrame);
  notes->setObjectName("traceNotes");

  auto *switches = new QHBoxLayout;
  switches->addWidget(declined);
  switches->addWidget(grouped);
  switches->addStretch();
  auto *top = new QVBoxLayout;
  top->setContentsMargins(10, 10, 10, 8);
  top->setSpacing(6);
  top->addWidget(words);
  top->addLayout(switches);
  top->addWidget(notes);
  auto *pane = new QWidget;
  QBoxLayout *column = tightColumn(pane);
  column->addLayout(top);
  column->addWidget(list, 1);
  return pane;
}

QWidget *RewritesDialog::makeViews() {
  auto *graph = new GraphPanel(selection);
  graph->showChanges();
  graph->showNeighbourhood();
  graph->disableErrors();
  views->setObjectName("rewriteViews");
  views->addTab(new DiffPanel(selection), tr("Diff"));
  views->addTab(new IrPanel(selection), tr("IR"));
  views->addTab(graph, tr("Graph"));
  QSizePolicy policy = views->sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  views->setSizePolicy(policy);
  slider->setAccessibleName(tr("Rewrite"));
  title->setObjectName("rewriteTitle");
  title->setFont(scaledFont(1, QFont::DemiBold));
  description->setObjectName("rewriteDescription");
  // Room for the usual two lines, so that the views stay in place while the slider moves.
  description->setMinimumHeight(2 * fontMetrics().lineSpacing());
  description->setAlignment(Qt::AlignTop);

  auto *row = new QHBoxLayout;
  row->setSpacing(10);
  row->addWidget(slider, 1);
  row->addWidget(position);
  auto *top = new QVBoxLayout;
  top->setContentsMargins(12, 12, 12, 4);
  top->setSpacing(4);
  top->addLayout(row);
  top->addWidget(title);
  top->addWidget(description);
  auto *pane = new QWidget;
  QBoxLayout *column = tightColumn(pane);
  column->addLayout(top);
  column->addWidget(views, 1);
  return pane;
}

void RewritesDialog::present(const StepTracePtr &made, Start start) {
  traced = made;
  const proto::Trace &trace = *traced->trace;
  QStringList said;
  for (const Note &note : traced->notes)
    said << worded(note);
  if (trace.rewrites().empty())
    return status->setText(said.join(' '));
  notes->setText(said.join(' '));
  notes->setVisible(!said.isEmpty());
  status->hide();
  body->show();

  model = new RewritesModel(traced, this);
  list->setModel(model);
  QHeaderView &header = *list->header();
  header.setStretchLastSection(false);
  header.setSectionResizeMode(RewritesModel::Pattern, QHeaderView::Stretch);
  header.resizeSection(RewritesModel::Op, 130);
  header.resizeSection(RewritesModel::Layer, 120);
  chosen = start.rewrite < static_cast<uint32_t>(trace.rewrites_size())
               ? start.rewrite
               : rewriteFor(*traced, start.op);
  auto isDeclined = [](const proto::Rewrite &rewrite) {
    return rewrite.outcome() == proto::Rewrite::DECLINED;
  };
  declined->setChecked(chosen == noIndex ? std::ranges::all_of(trace.rewrites(), isDeclined)
                                         : isDeclined(rewriteAt(trace, chosen)));
  // A pass that did not finish opens where it stopped.
  if (chosen == noIndex)
    chosen = trace.end() == proto::Trace::CRASHED ? trace.rewrites_size() - 1 : 0;

  connect(words, &QLineEdit::textChanged, this, &RewritesDialog::filter);
  for (const QCheckBox *box : {declined, grouped})
    connect(box, &QCheckBox::toggled, this, &RewritesDialog::filter);
  connect(slider, &QSlider::valueChanged, this, [this](int at) { choose(model->shown()[at]); });
  connect(list->selectionModel(), &QItemSelectionModel::currentChanged, this,
          [this](const QModelIndex &index) {
            if (index.isValid() && model->rewriteOf(index) != chosen)
              choose(model->rewriteOf(index));
          });
  filter();
  slider->setFocus();
}

void RewritesDialog::filter() {
  model->setFilter(
      {words->text().split(' ', Qt::SkipEmptyParts), declined->isChecked(), grouped->isChecked()});
  list->setRootIsDecorated(grouped->isChecked());
  list->header()->resizeSection(
      RewritesModel::Number,
      fontMetrics().horizontalAdvance(numberText(traced->trace->rewrites_size()) + u" ×") +
          (grouped->isChecked() ? 44 : 18));
  const std::vector<uint32_t> &passing = model->shown();
  const QSignalBlocker quiet(slider);
  slider->setRange(0, std::max(static_cast<int>(passing.size()) - 1, 0));
  slider->setEnabled(!passing.empty());
  if (passing.empty()) {
    position->clear();
    title->setText(tr("No rewrite passes the filter."));
    description->clear();
    views->hide();
    shown = noIndex;
    return;
  }
  const auto next = std::ranges::lower_bound(passing, chosen);
  choose(next == passing.end() ? passing.back() : *next);
}

void RewritesDialog::choose(uint32_t rewrite) {
  chosen = rewrite;
  const std::vector<uint32_t> &passing = model->shown();
  const auto at = static_cast<int>(std::ranges::lower_bound(passing, rewrite) - passing.begin());
  const QSignalBlocker quiet(slider);
  slider->setValue(at);
  position->setText(tr("%1 of %2").arg(numberText(at + 1), numberText(passing.size())));
  QModelIndex index = model->indexOf(rewrite);
  if (index.parent().isValid() && !list->isExpanded(index.parent()))
    index = index.parent();
  if (!list->hasFocus() || !list->currentIndex().isValid()) {
    const QSignalBlocker silent(list->selectionModel());
    list->setCurrentIndex(index);
    list->scrollTo(index);
    list->viewport()->update();
  }
  fetch();
}

void RewritesDialog::fetch() {
  if (fetching || chosen == shown || model->shown().empty())
    return;
  fetching = true;
  pool.start([this, rewrite = chosen] {
    const Result<ShownRewrite> made = traced->show(rewrite, closing);
    const Result<StepFactsPtr> facts =
        made ? Result<StepFactsPtr>(std::make_shared<const StepFacts>(made->step, nullptr))
             : made.error();
    QMetaObject::invokeMethod(
        this, [this, rewrite, facts, ops = made ? made->ops : std::vector<uint32_t>()] {
          fetching = false;
          if (!model->shown().empty())
            display(rewrite, facts, ops);
          fetch();
        });
  });
}

void RewritesDialog::display(uint32_t rewrite, const Result<StepFactsPtr> &facts,
                             const std::vector<uint32_t> &ops) {
  shown = rewrite;
  const proto::Trace &trace = *traced->trace;
  const proto::Rewrite &entry = rewriteAt(trace, rewrite);
  QString text = toQt(titleOf(trace, entry));
  if (entry.has_op())
    text += tr(" on %1").arg(toQt(opName(trace, entry)));
  if (!layerOf(trace, entry).empty())
    text += tr(" at %1").arg(shortened(layerOf(trace, entry), 120));
  title->setText(text);
  description->setText(toQt(describeRewrite(trace, entry)) +
                       (facts ? QString() : ' ' + worded(facts.error())));
  views->setVisible(static_cast<bool>(facts));
  if (!facts)
    return;
  selection.pin(*facts);
  selection.selectOps(ops);
}

} // namespace stepwell
