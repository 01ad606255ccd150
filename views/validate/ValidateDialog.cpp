// Runs the pipeline to its end, compares its outputs with a reference, and shows where they part.
#include "views/validate/ValidateDialog.h"

#include "core/session/Numbers.h"
#include "views/common/Selection.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"
#include "views/dialogs/Fields.h"
#include "views/validate/ErrorPlot.h"
#include "views/validate/FindingWords.h"

#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QScrollArea>
#include <QSettings>
#include <QSpinBox>
#include <QTreeWidget>

namespace stepwell {
namespace {

Result<std::optional<double>> toleranceIn(const QLineEdit &edit) {
  if (edit.text().trimmed().isEmpty())
    return std::optional<double>();
  bool read = false;
  const double number = edit.text().toDouble(&read);
  if (!read || !std::isfinite(number) || number < 0)
    return Error{"A tolerance is a number of 0 or more, such as 1e-3."};
  return std::optional(number);
}

QTreeWidgetItem *rowFor(const proto::OutputReport &output) {
  auto *item = new QTreeWidgetItem({toQt(output.name()), toQt(describeArray(output))});
  item->setToolTip(0, plainTip(toQt(output.name())));
  if (!output.has_agreement())
    return item;
  const proto::Agreement &agreement = output.agreement();
  item->setIcon(0, agreement.ok() ? icon("changed", &Theme::good) : icon("failed", &Theme::error));
  if (!agreement.problem().empty())
    return item;
  int column = 2;
  item->setText(column++, QString::number(agreement.max_error(), 'g', 3));
  item->setText(column++, QString::number(agreement.mismatches()));
  for (const double figure : {agreement.rmse(), agreement.relative_l2()})
    item->setText(column++, QString::number(figure, 'g', 3));
  item->setText(column++, QString::number(agreement.cosine(), 'f', 7));
  if (agreement.has_top1())
    item->setText(column, QString::number(100 * agreement.top1(), 'g', 4) + '%');
  return item;
}

} // namespace

ValidateDialog::ValidateDialog(Selection &selection, QWidget *parent)
    : QDialog(parent), selection(selection),
      dataFiles(lineField("validateData", tr("Inputs"), tr("Random, or .npy and .npz files"))),
      expectedFiles(
          lineField("validateExpected", tr("Expected outputs"),
                    tr("From the model's own runtime or step 0, or .npy and .npz files"))),
      source(lineField("validateSource", tr("Converted from"),
                       tr("The source model, as the reference for a converted file"))),
      relative(
          lineField("validateRelative", tr("Relative tolerance"), tr("By type: 1e-4 for f32"))),
      absolute(lineField("validateAbsolute", tr("Absolute tolerance"), tr("By type: 0 for f32"))),
      python(lineField("validatePython", tr("Python"),
                       tr("Stepwell's own, or one with TFLite or ONNX Runtime"))),
      seed(new QSpinBox), run(new QPushButton(tr("&Check"))), verdict(wrappedLabel()),
      explanation(wrappedLabel()), details(wrappedLabel({}, "muted")), outputs(new QTreeWidget),
      layers(new QTreeWidget), plot(new ErrorPlot) {
  setWindowTitle(tr("Check Numbers"));
  resize(860, 680);
  run->setObjectName("validateRun");
  run->setDefault(true);
  verdict->setObjectName("validateVerdict");
  verdict->setFont(scaledFont(1.05, QFont::DemiBold));
  outputs->setObjectName("validateOutputs");
  outputs->setAccessibleName(tr("Outputs"));
  outputs->setHeaderLabels({tr("Output"), tr("Type"), tr("Largest error"), tr("Out of bounds"),
                            tr("RMSE"), tr("Relative L2"), tr("Cosine"), tr("Top-1")});
  outputs->setRootIsDecorated(false);
  outputs->header()->setStretchLastSection(false);
  outputs->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  outputs->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  outputs->setMaximumHeight(110);
  explanation->setObjectName("validateExplanation");
  layers->setObjectName("validateLayers");
  layers->setAccessibleName(tr("Error by layer"));
  layers->setHeaderLabels({tr("Layer"), tr("Op"), tr("Relative L2"), tr("Largest error")});
  layers->setRootIsDecorated(false);
  layers->header()->setStretchLastSection(false);
  layers->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  layers->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  auto *scroller = new QScrollArea;
  details->setAlignment(Qt::AlignTop);
  scroller->setWidget(details);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  scroller->setFixedHeight(4 * fontMetrics().lineSpacing());

  auto *column = new QVBoxLayout(this);
  column->addLayout(makeForm());
  auto *row = new QHBoxLayout;
  row->addWidget(verdict, 1);
  row->addWidget(run, 0, Qt::AlignTop);
  column->addLayout(row);
  column->addWidget(explanation);
  column->addWidget(outputs);
  column->addWidget(plot, 1);
  column->addWidget(layers, 1);
  column->addWidget(scroller);

  const Session &session = selection.session();
  auto reset = [this] {
    say(tr("Runs the last step. If its outputs differ, finds the first step that is wrong."),
        "muted");
  };
  auto enable = [this, &session] { run->setEnabled(session.ready()); };
  connect(&session, &Session::modelChanged, this, reset);
  connect(&session, &Session::routeChanged, this, reset);
  connect(&selection.session().jobs(), &JobQueue::activityChanged, this, enable);
  connect(run, &QPushButton::clicked, this, &ValidateDialog::start);
  connect(outputs, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem *item) {
    if (const int index = outputs->indexOfTopLevelItem(item); index >= 0)
      plot->setErrors(shown.errors[index]);
  });
  reset();
  enable();
}

QFormLayout *ValidateDialog::makeForm() {
  offerArrays(dataFiles);
  offerArrays(expectedFiles);
  offerSourceModel(source);
  seed->setRange(0, INT_MAX);
  seed->setAccessibleName(tr("Seed"));
  if (const std::string &given = selection.session().environment().python; !given.empty())
    python->setPlaceholderText(toQt(given));
  python->setText(QSettings().value("validatePython").toString());
  auto pair = [](QWidget *first, const QString &title, QWidget *second, int stretch) {
    auto *row = new QHBoxLayout;
    row->addWidget(first, 1);
    row->addWidget(plainLabel(title));
    row->addWidget(second, stretch);
    return row;
  };
  auto *form = new QFormLayout;
  form->addRow(tr("Inputs"), pair(dataFiles, tr("Seed"), seed, 0));
  form->addRow(tr("Expected"), expectedFiles);
  form->addRow(tr("Converted from"), source);
  form->addRow(tr("Relative tolerance"), pair(relative, tr("Absolute"), absolute, 1));
  form->addRow(tr("Python"), python);
  return form;
}

Result<ValidateOptions> ValidateDialog::options() const {
  STEPWELL_TRY(relativeTolerance, toleranceIn(*relative));
  STEPWELL_TRY(absoluteTolerance, toleranceIn(*absolute));
  return ValidateOptions{.data = filesIn(*dataFiles),
                         .expected = filesIn(*expectedFiles),
                         .against = source->text().trimmed().toStdString(),
                         .seed = static_cast<uint32_t>(seed->value()),
                         .relativeTolerance = relativeTolerance,
                         .absoluteTolerance = absoluteTolerance,
                         .python = python->text().trimmed().toStdString()};
}

void ValidateDialog::start() {
  const Result<ValidateOptions> chosen = options();
  if (!chosen)
    return present(chosen.error());
  QSettings().setValue("validatePython", python->text());
  say(tr("Checking…"), "muted");
  working = true;
  Session &session = selection.session();
  selection.runTo(
      SIZE_MAX, [self = QPointer(this), &session, chosen = *chosen](const Status &status) {
        if (!self)
          return;

        if (!status)
          return self->present(status.error());
        if (!session.lastStep()->succeeded())
          return self->present(Error{"A pass fails. Fix what Problems lists first."});
        self->selection.numbers().check(chosen, [self](const Result<Validation> &result) {
          if (self)
            self->present(result);
        });
      });
}

void ValidateDialog::listLayers() {
  for (const proto::LayerError &row : shown.report.layers()) {
    auto *item = new QTreeWidgetItem(layers, {toQt(mainNodeOf(row.layer())), toQt(row.op()),
                                              QString::number(row.relative_l2(), 'g', 3),
                                              QString::number(row.max_error(), 'g', 3)});
    if (!row.reason().empty()) {
      item->setIcon(0, icon("warning", &Theme::warning));
      item->setToolTip(0, plainTip(toQt(row.reason())));
    }
  }
  layers->setVisible(shown.report.layers_size() > 0);
  plot->setVisible(shown.report.layers_size() == 0);
}

void ValidateDialog::say(const QString &words, const char *role) {
  verdict->setText(words);
  setRole(verdict, role);
  outputs->clear();
  details->clear();
  explanation->hide();
  layers->clear();
  layers->hide();
  plot->show();
  plot->setErrors({});
}

void ValidateDialog::present(const Result<Validation> &result) {
  working = false;
  if (!result)
    return say(worded(result.error()), "error");
  say(toQt(result->report.summary()), result->report.ok() ? "" : "error");
  shown = *result;
  explanation->setText(toQt(shown.report.explanation()));
  explanation->setVisible(!shown.report.explanation().empty());
  listLayers();
  const std::vector<StepPtr> steps = selection.session().steps();
  if (const auto wrong = std::ranges::find(steps, shown.wrongStep); wrong != steps.end()) {
    selection.selectRow(wrong - steps.begin());
    selection.selectOp(shown.wrongOp);
  }
  QStringList lines;
  if (shown.report.first_wrong().elements_size() > 0)
    lines << elementsText(shown.report.first_wrong());
  int firstToSee = -1;
  for (const proto::OutputReport &output : shown.report.outputs()) {
    if (firstToSee < 0 && output.has_agreement() && !output.agreement().ok())
      firstToSee = outputs->topLevelItemCount();
    outputs->addTopLevelItem(rowFor(output));
    if (!output.agreement().problem().empty())
      lines << toQt(output.name() + ": " + output.agreement().problem());
  }
  outputs->setCurrentItem(outputs->topLevelItem(std::max(firstToSee, 0)));
  for (const Note &note : shown.notes)
    lines << worded(note);
  for (const proto::InputReport &input : shown.report.inputs())
    lines << tr("Input %1, %2: %3.")
                 .arg(toQt(input.name()), toQt(describeArray(input)), toQt(input.source()));
  details->setText(lines.join('\n'));
}

void ValidateDialog::reject() {
  if (working)
    selection.session().jobs().cancel();
  QDialog::reject();
}

} // namespace stepwell
