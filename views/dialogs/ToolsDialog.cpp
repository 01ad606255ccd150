// Lists the user's own opt programs, and registers and removes them.
#include "views/dialogs/ToolsDialog.h"

#include "core/session/JobQueue.h"
#include "core/session/SavedTools.h"
#include "core/workspace/Workspace.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QTreeWidget>

namespace stepwell {
namespace {

enum Column { Name, Offers, Program };

QString summary(const Result<proto::Catalogue> &described) {
  if (!described)
    return QObject::tr("Cannot be used");
  return countText(described->passes_size(), "pass") + ", " +
         countText(described->dialects_size(), "dialect");
}

} // namespace

ToolsDialog::ToolsDialog(JobQueue &jobs, QWidget *parent)
    : QDialog(parent), jobs(jobs), list(new QTreeWidget), path(new QLineEdit),
      remove(new QPushButton(tr("&Remove"))), error(wrappedLabel({}, "error")) {
  setWindowTitle(tr("Own Tools"));
  resize(780, 360);
  list->setAccessibleName(tr("Tools"));
  list->setHeaderLabels({tr("Name"), tr("Offers"), tr("Program")});
  list->setRootIsDecorated(false);
  list->setTextElideMode(Qt::ElideMiddle);
  list->header()->resizeSection(Name, 190);
  list->header()->resizeSection(Offers, 190);
  path->setObjectName("toolPath");
  path->setAccessibleName(tr("Program"));
  path->setPlaceholderText(tr("The path of an opt program, or NAME=PATH"));
  auto *choose = new QPushButton(tr("&Browse…"));
  auto *add = new QPushButton(tr("&Add"));
  add->setObjectName("addTool");
  remove->setObjectName("removeTool");
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Close);

  auto *entry = new QHBoxLayout;
  entry->addWidget(path, 1);
  entry->addWidget(choose);
  entry->addWidget(add);
  auto *footer = new QHBoxLayout;
  footer->addWidget(remove);
  footer->addWidget(buttons, 1);
  auto *column = new QVBoxLayout(this);
  column->setSpacing(10);
  column->addWidget(wrappedLabel(
      tr("A program like mlir-opt brings its dialects and passes, here and on the command line. "
         "To run its version of a pass that Stepwell has too, write cse@NAME. Steps run again "
         "when you rebuild it."),
      "muted"));
  column->addLayout(entry);
  column->addWidget(error);
  column->addWidget(list, 1);
  column->addLayout(footer);
  add->setDefault(true);

  connect(choose, &QPushButton::clicked, this, [this] {
    chooseFile(this, tr("Choose an opt Program"), {},
               [this](const QString &file) { path->setText(file); });
  });
  connect(add, &QPushButton::clicked, this, &ToolsDialog::addTool);
  connect(remove, &QPushButton::clicked, this, [this] {
    removeTool(*this->jobs.environment.tools, tools[list->currentIndex().row()]);
    showTools();
  });
  connect(list, &QTreeWidget::currentItemChanged, this,
          [this](const QTreeWidgetItem *item) { remove->setEnabled(item != nullptr); });
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  showTools();
}

void ToolsDialog::addTool() {
  const Result<Tool> tool = parseTool(path->text().trimmed().toStdString());
  if (!tool)
    return showError(tool.error().message);
  if (const std::optional<Tool> other = jobs.environment.tools->find(tool->name);
      other && other->path != tool->path)
    return showError("Another tool is called " + tool->name +
                     ". Remove it, or give this one a name: NAME=PATH.");
  jobs.submit(
      tr("Asking %1 for its passes").arg(toQt(tool->name)),
      [tool](Workspace &open, const Cancellation &cancel) {
        return open.environment().describe(*tool, cancel);
      },
      [self = QPointer(this), tool,
       registry = jobs.environment.tools](const Result<proto::Catalogue> &described) {
        if (described)
          saveTool(*registry, *tool);
        if (!self)
          return;
        if (!described)
          return self->showError(described.error().message);
        self->path->clear();
        self->showTools();
      });
}

void ToolsDialog::showTools() {
  error->hide();
  list->clear();
  remove->setEnabled(false);
  tools = jobs.environment.tools->all();
  for (const Tool &tool : tools) {
    const QString name = toQt(tool.name) + (tool.saved ? "" : tr(" (from --tool)"));
    auto *item = new QTreeWidgetItem(list, {name, "…", toQt(tool.path)});
    item->setToolTip(Program, plainTip(toQt(tool.path)));
    jobs.submit(
        {},
        [tool](Workspace &open, const Cancellation &cancel) {
          return open.environment().describe(tool, cancel);
        },
        [self = QPointer(this), name](const Result<proto::Catalogue> &described) {
          if (!self)
            return;
          for (QTreeWidgetItem *row : self->list->findItems(name, Qt::MatchExactly, Name))
            row->setText(Offers, summary(described));
          if (!described)
            self->showError(described.error().message);
        });
  }
  list->setCurrentItem(list->topLevelItem(list->topLevelItemCount() - 1));
}

void ToolsDialog::showError(const std::string &message) {
  error->setText(toQt(message));
  error->show();
}

} // namespace stepwell
