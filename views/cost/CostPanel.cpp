// What the selected step costs, in total and by layer.
#include "views/cost/CostPanel.h"

#include "core/evaluate/Measure.h"
#include "views/common/Background.h"
#include "views/common/MessageBar.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/cost/CostModel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>
#include <QTreeView>

namespace stepwell {
namespace {

/// A figure at the right of its cell, and its bar in the room to the left.
class BarDelegate : public QStyledItemDelegate {
public:
  using QStyledItemDelegate::QStyledItemDelegate;

  void paint(QPainter *painter, const QStyleOptionViewItem &option,
             const QModelIndex &index) const override {
    QStyledItemDelegate::paint(painter, option, index);
    const double share = index.data(CostModel::barRole).toDouble();
    const int room = option.rect.width() - option.fontMetrics.horizontalAdvance("≈999.9 MB") - 16;
    if (share > 0 && room > 0)
      painter->fillRect(QRectF(option.rect.left() + 10, option.rect.center().y() - 3,
                               std::max(1.0, share * room), 8),
                        theme().accent);
  }
};

SnapshotPtr snapshotOf(const Selection &selection) {
  return selection.facts() ? selection.facts()->shown : nullptr;
}

} // namespace

CostPanel::CostPanel(Selection &selection, MessageBar &messages, QWidget *parent)
    : QWidget(parent), selection(selection), messages(messages), totals(new ElidedLabel),
      notes(new ElidedLabel("muted")), table(new QTreeView), model(new CostModel(this)),
      sorted(new QSortFilterProxyModel(this)), background(new Background(this)) {
  totals->setObjectName("costTotals");
  totals->setFont(scaledFont(1, QFont::DemiBold));
  notes->setObjectName("costNotes");
  sorted->setSourceModel(model);
  sorted->setSortRole(CostModel::sortRole);
  table->setObjectName("cost");
  table->setAccessibleName(tr("Cost by layer"));
  table->setModel(sorted);
  table->setItemDelegate(new BarDelegate(table));
  table->setRootIsDecorated(false);
  table->setUniformRowHeights(true);
  table->setTextElideMode(Qt::ElideLeft);
  table->setFrameShape(QFrame::NoFrame);
  table->setSortingEnabled(true);
  table->sortByColumn(CostModel::Macs, Qt::DescendingOrder);
  QHeaderView *header = table->header();
  const int letter = fontMetrics().averageCharWidth();
  header->setStretchLastSection(false);
  header->setDefaultSectionSize(23 * letter);
  header->resizeSection(CostModel::Order, 6 * letter);
  header->resizeSection(CostModel::Op, 28 * letter);
  header->setSectionResizeMode(CostModel::Layer, QHeaderView::Stretch);
  QBoxLayout *column = tightColumn(this);
  QBoxLayout *strip = addStrip(column);
  strip->setSpacing(16);
  strip->addWidget(totals);
  strip->addWidget(notes, 1);
  auto *button = new QPushButton(tr("Measure Time"));
  button->setObjectName("measureTime");
  button->setToolTip(tr("Compile the model, and time each layer on this machine"));
  strip->addWidget(button);
  connect(button, &QPushButton::clicked, this, &CostPanel::measure);
  connect(&selection.session().jobs(), &JobQueue::activityChanged, button,
          [button, &session = selection.session()] { button->setEnabled(session.ready()); });
  table->setColumnHidden(CostModel::Time, true);
  column->addWidget(table, 1);

  auto *refresher = new Refresher(this, [this] { count(); });
  connect(&selection, &Selection::stepChanged, refresher, &Refresher::request);
  connect(&selection, &Selection::timesChanged, refresher, [this, refresher] {
    const bool measured = !this->selection.times().empty();
    table->setColumnHidden(CostModel::Time, !measured);
    table->sortByColumn(measured ? CostModel::Time : CostModel::Macs, Qt::DescendingOrder);
    refresher->request();
  });
  connect(&selection, &Selection::opChanged, this, &CostPanel::markSelectedOp);
  connect(table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          &CostPanel::choose);
  connect(table, &QTreeView::clicked, this, &CostPanel::choose);
}

void CostPanel::measure() {
  Session &session = selection.session();
  if (!session.ready())
    return;
  messages.clear();
  session.run(SIZE_MAX, [this, &session, row = selection.rowIndex()](const Status &status) {
    if (!status)
      return messages.report(status);
    const Outcome outcome = session.outcomeAt(session.lastRun());
    if (!outcome.reached() || !outcome.target || outcome.target->name() != "llvm")
      return messages.report(
          Error{"Nothing was measured: the pipeline stops short of the llvm dialect. Fix "
                "what Problems lists, or choose Pipeline > Continue from Here With."});
    selection.selectRow(row);
    session.jobs().submit(
        tr("Timing the layers"),
        [step = session.lastStep()](Workspace &workspace, const Cancellation &cancel) {
          return measureLayers(workspace, step, cancel);
        },
        [this](const Result<LayerTimes> &times) {
          times ? selection.setTimes(*times) : messages.report(times.error());
        });
  });
}

void CostPanel::count() {
  const SnapshotPtr snapshot = snapshotOf(selection);
  background->run(
      [snapshot, entry = selection.session().model()->signature, times = selection.times()] {
        return snapshot ? costOf(*snapshot, entry, times) : Cost();
      },
      [this, snapshot](const Cost &cost) { present(snapshot, cost); });
}

void CostPanel::present(const SnapshotPtr &snapshot, const Cost &cost) {
  shown = snapshot;
  model->show(snapshot, cost.layers);
  const QStringList sentences = toQtList(cost.notes);
  const Figure time = cost.total.milliseconds;
  const QString measured = time.none() ? QString() : tr("Time %1  ·  ").arg(toQt(timeText(time)));
  totals->setText(!snapshot ? QString()
                            : measured + tr("MACs %1  ·  Weights %2  ·  Peak activations %3")
                                             .arg(toQt(countText(cost.total.macs)),
                                                  toQt(bytesText(cost.total.weightBytes)),
                                                  toQt(bytesText(cost.total.activationBytes))));
  notes->setText(snapshot ? sentences.join(' ') : tr("This step has not run."));
  notes->setToolTip(plainTip(sentences.join('\n')));
  markSelectedOp();
}

void CostPanel::markSelectedOp() {
  if (following || shown != snapshotOf(selection))
    return;
  const QScopedValueRollback guard(following, true);
  table->setCurrentIndex(sorted->mapFromSource(model->index(model->rowOf(selection.op()), 0)));
}

void CostPanel::choose(const QModelIndex &index) {
  if (following || !index.isValid() || shown != snapshotOf(selection))
    return;
  const QScopedValueRollback guard(following, true);
  selection.selectOps(model->layerAt(sorted->mapToSource(index).row()).ops);
}

} // namespace stepwell
