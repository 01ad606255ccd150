// Lets the user find a pass in the catalogue, or paste some.
#include "views/dialogs/PassDialog.h"

#include "core/session/PassTrials.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/dialogs/PassListModel.h"
#include "views/panels/Page.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QTextBrowser>
#include <QTreeView>

namespace stepwell {
namespace {

void describePass(Page &page, const proto::PassInfo &pass) {
  page.title(toQt(pass.name()));
  page.paragraph(toQt(pass.description()).simplified());
  if (pass.pipeline())
    page.paragraph(QObject::tr("A pipeline: its passes are added one by one."), theme().accent);
  if (pass.own())
    page.paragraph(QObject::tr("One of Stepwell's own passes: stock tools lack it."),
                   theme().muted);
  QStringList engines;
  for (const std::string &engine : pass.engines())
    engines << engineTitle(engine);
  page.fact(QObject::tr("From"), engines.join(", "));
  page.fact(QObject::tr("Runs on"), toQt(pass.anchor()));
  if (!pass.options().empty())
    page.heading(QObject::tr("Options"));
  for (const proto::PassOption &option : pass.options()) {
    const QStringList choices = toQtList(option.choices());
    const QString type = choices.isEmpty() ? toQt(option.type()) : choices.join('|');
    page.code(toQt(option.name()) + "=<" + type + '>');
    page.paragraph(toQt(option.description()).simplified(), theme().muted);
    page.fact(QObject::tr("Default"), toQt(option.default_value()));
  }
}

} // namespace

PassDialog::PassDialog(Session &session, const StepRow &after, QWidget *parent)
    : QDialog(parent), model(new PassListModel(session.catalogue(), this)),
      trials(new PassTrials(session, after.step, this)),
      effective(new QCheckBox(tr("Only passes that would &change the IR here"))),
      progress(plainLabel({}, "muted")), query(new QLineEdit), list(new QTreeView),
      details(new QTextBrowser), options(new QLineEdit), error(plainLabel({}, "error")) {
  setWindowTitle(tr("Add a Pass"));
  resize(920, 540);
  query->setObjectName("query");
  query->setAccessibleName(tr("Search"));
  query->setPlaceholderText(tr("Search %1, or paste a pipeline or a tf-opt command")
                                .arg(countText(model->rowCount(), "pass")));
  options->setObjectName("options");
  options->setAccessibleName(tr("Options"));
  options->setPlaceholderText(tr("Options, as name=value"));
  list->setAccessibleName(tr("Passes"));
  list->setModel(model);
  list->setHeaderHidden(true);
  list->setRootIsDecorated(false);
  list->setUniformRowHeights(true);
  list->header()->resizeSection(PassListModel::Name, 290);
  details->document()->setDocumentMargin(10);
  error->setWordWrap(true);
  effective->setObjectName("effective");
  effective->setEnabled(after.step != nullptr);
  effective->setToolTip(after.step ? tr("Tries each pass on a copy of the module.")
                                   : tr("Run the pipeline up to here first."));
  progress->setObjectName("trialProgress");
  auto *header = new QHBoxLayout;
  header->addWidget(query, 1);
  header->addWidget(effective);
  auto *footer = new QHBoxLayout;
  footer->addWidget(plainLabel(tr("Goes after: %1").arg(stepTitle(session, after)), "muted"), 1);
  footer->addWidget(progress);

  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  add = buttons->addButton(tr("Add and Run"), QDialogButtonBox::AcceptRole);
  auto *grid = new QGridLayout(this);
  grid->setSpacing(10);
  grid->addLayout(header, 0, 0, 1, 2);
  grid->addWidget(list, 1, 0, 2, 1);
  grid->addWidget(details, 1, 1);
  grid->addWidget(options, 2, 1);
  grid->addWidget(error, 3, 0, 1, 2);
  grid->addLayout(footer, 4, 0);
  grid->addWidget(buttons, 4, 1);
  add->setDefault(true);
  grid->setColumnStretch(0, 2);
  grid->setColumnStretch(1, 1);

  connect(query, &QLineEdit::textChanged, this, &PassDialog::search);
  connect(effective, &QCheckBox::toggled, this, [this](bool on) {
    on ? trials->start() : trials->stop();
    search();
  });
  connect(trials, &PassTrials::progressed, this, &PassDialog::showTrials);
  connect(this, &QDialog::finished, trials, &PassTrials::stop);
  connect(list->selectionModel(), &QItemSelectionModel::currentChanged, this,
          &PassDialog::showPass);
  connect(list, &QTreeView::doubleClicked, this, &PassDialog::submit);
  connect(buttons, &QDialogButtonBox::accepted, this, &PassDialog::submit);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  search();
}

void PassDialog::search() {
  model->search(query->text(), effective->isChecked() ? trials : nullptr);
  list->setColumnHidden(PassListModel::Effect, !effective->isChecked());
  showTrials();
  showPass();
}

void PassDialog::showTrials() {
  model->catchUp();
  if (!list->currentIndex().isValid())
    list->setCurrentIndex(model->index(0, 0));
  progress->setVisible(effective->isChecked());
  progress->setText(tr("%1 of %2 trials done").arg(trials->tried()).arg(trials->total()));
}

void PassDialog::showPass() {
  const QModelIndex current = list->currentIndex();
  Page page;
  if (current.isValid())
    describePass(page, model->pass(current.row()));
  else if (effective->isChecked())
    page.paragraph(tr("Passes appear here as they are found to change the IR."), theme().muted);
  else
    page.paragraph(tr("No pass matches these words. They will be read as a pipeline: pass names, "
                      "flags, or a whole command."),
                   theme().muted);
  details->setHtml(page.html());
  options->clear();
  if (current.isValid() && effective->isChecked())
    options->setText(toQt(trials->find(model->pass(current.row()).name())->options));
  options->setEnabled(current.isValid() && !model->pass(current.row()).options().empty());
  error->hide();
}

void PassDialog::submit() {
  if (!add->isEnabled())
    return;
  QString text = query->text();
  if (const QModelIndex current = list->currentIndex(); current.isValid()) {
    text = toQt(model->pass(current.row()).name());
    if (!options->text().trimmed().isEmpty())
      text += '{' + options->text() + '}';
  }
  add->setEnabled(false);
  emit submitted(text);
}

void PassDialog::showError(const QString &message) {
  error->setText(message);
  error->show();
  add->setEnabled(true);
  if (effective->isChecked())
    trials->start();
}

void PassDialog::keyPressEvent(QKeyEvent *event) {
  // The search field passes up the keys that it has no use for, and they steer the list.
  const bool steers = event->key() == Qt::Key_Up || event->key() == Qt::Key_Down ||
                      event->key() == Qt::Key_PageUp || event->key() == Qt::Key_PageDown;
  if (!steers)
    return QDialog::keyPressEvent(event);
  const int stride = event->key() == Qt::Key_Up || event->key() == Qt::Key_Down ? 1 : 15;
  const bool up = event->key() == Qt::Key_Up || event->key() == Qt::Key_PageUp;
  const int row = list->currentIndex().row() + (up ? -stride : stride);
  list->setCurrentIndex(model->index(std::min(std::max(row, 0), model->rowCount() - 1), 0));
}

} // namespace stepwell
