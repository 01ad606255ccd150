// The metadata audit: the shares by step beside the selected step's ops that lack a field.
#include "views/metadata/AuditPanel.h"

#include "views/common/Background.h"
#include "views/common/Selection.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QHeaderView>
#include <QSplitter>
#include <QTreeView>

namespace stepwell {

static QTreeView *tableOf(QAbstractItemModel *model, const char *name, const QString &title) {
  auto *table = new QTreeView;
  table->setObjectName(name);
  table->setAccessibleName(title);
  table->setModel(model);
  table->setRootIsDecorated(false);
  table->setUniformRowHeights(true);
  table->setFrameShape(QFrame::NoFrame);
  return table;
}

AuditPanel::AuditPanel(Selection &selection, QWidget *parent)
    : QWidget(parent), selection(selection), fields(new QComboBox),
      summary(new ElidedLabel("muted")), shares(new ShareModel(this)), gaps(new GapModel(this)),
      shareTable(tableOf(shares, "metadataShares", tr("Metadata by step"))),
      gapTable(tableOf(gaps, "metadataGaps", tr("Ops without it"))),
      background(new Background(this)) {
  fields->setObjectName("metadataField");
  fields->setAccessibleName(tr("Field"));
  fields->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  summary->setObjectName("metadataSummary");
  const int letter = fontMetrics().averageCharWidth();
  shareTable->header()->setStretchLastSection(false);
  shareTable->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  shareTable->header()->setSectionResizeMode(ShareModel::Pass, QHeaderView::Stretch);
  gapTable->header()->resizeSection(GapModel::Op, 30 * letter);
  gapTable->header()->resizeSection(GapModel::Why, 48 * letter);
  // An op's line is at the end of its label.
  gapTable->setTextElideMode(Qt::ElideMiddle);

  QBoxLayout *column = tightColumn(this);
  QBoxLayout *strip = addStrip(column);
  strip->setSpacing(12);
  strip->addWidget(fields);
  strip->addWidget(summary, 1);
  column->addWidget(splitPanes(Qt::Horizontal, {shareTable, gapTable}, {42, 58}), 1);

  connect(&selection.session(), &Session::rowsChanged, this, &AuditPanel::audit);
  connect(&selection, &Selection::entryChanged, this, &AuditPanel::listGaps);
  connect(fields, &QComboBox::activated, this, &AuditPanel::listGaps);
  connect(&selection, &Selection::opChanged, this,
          [this] { gapTable->setCurrentIndex(gaps->index(gaps->rowOf(this->selection.op()), 0)); });
  connect(shareTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex &index) {
            Selection &shared = this->selection;
            if (index.isValid() && index.row() != shares->rowOf(shared.rowIndex()) &&
                shares->stepAt(index.row()) < shared.session().rows().size())
              shared.selectRow(shares->stepAt(index.row()));
          });
  connect(gapTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
          [this](const QModelIndex &index) {
            if (index.isValid() && index.row() != gaps->rowOf(this->selection.op()))
              this->selection.selectOp(gaps->opAtRow(index.row()));
          });
}

void AuditPanel::setInSight(bool seen) {
  inSight = seen;
  if (seen)
    audit();
  else
    selection.markLacking(std::nullopt);
}

void AuditPanel::audit() {
  if (!inSight)
    return;
  background->run(
      [chain = selection.session().steps()] {
        return std::make_shared<const std::vector<StepAudit>>(auditSteps(chain));
      },
      [this](const Audits &audited) {
        shares->show(audits = audited);
        shareTable->setColumnHidden(ShareModel::OpType,
                                    std::ranges::none_of(*audits, [](const StepAudit &one) {
                                      return isHlo(*one.step->snapshot);
                                    }));
        listGaps();
      });
}

void AuditPanel::offerFields(const proto::Snapshot &snapshot) {
  if (std::cmp_equal(fields->count(), fieldsOf(snapshot).size()))
    return;
  fields->clear();
  for (const MetadataField field : fieldsOf(snapshot))
    fields->addItem(tr("Without %1").arg(toQt(fieldName(snapshot, field))),
                    static_cast<int>(field));
}

void AuditPanel::listGaps() {
  if (!inSight)
    return;
  const size_t row = selection.rowIndex();
  if (!audits || row >= audits->size() || (*audits)[row].step != selection.row().step) {
    gaps->show(nullptr, 0, {});
    summary->setText(selection.row().step ? QString() : tr("This step has not run."));
    return;
  }
  const StepAudit &shown = (*audits)[row];
  const SnapshotPtr held = shown.step->snapshot;
  const proto::Snapshot &snapshot = *held;
  offerFields(snapshot);
  const auto field = static_cast<MetadataField>(fields->currentData().toInt());
  gaps->show(audits, row, field);
  shareTable->setCurrentIndex(shares->index(shares->rowOf(row), 0));
  summary->setText(
      tr("%1 of %2 in this step, marked in the IR and the graph.")
          .arg(numberText(gaps->rowCount()), countText(shown.counted, "op")) +
      (row > 0 && snapshot.inferred() ? tr(" Which op came from which is inferred.") : QString()) +
      (shown.merged.empty() ? QString() : " " + toQt(mergedText(shown, row))));
  selection.markLacking(field);
}

} // namespace stepwell
