// Takes a pasted command or pipeline, and asks where the user wants to end up.
#include "views/dialogs/CommandDialog.h"

#include "core/base/Text.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"
#include "core/pipeline/Retired.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>

namespace stepwell {

CommandDialog::CommandDialog(std::shared_ptr<const PassCatalogue> catalogue, const QString &text,
                             QWidget *parent)
    : QDialog(parent), catalogue(std::move(catalogue)), editor(new QPlainTextEdit(text)),
      targets(new QComboBox), error(wrappedLabel({}, "error")) {
  setWindowTitle(tr("Paste a Command"));
  resize(760, 340);
  editor->setObjectName("command");
  editor->setAccessibleName(tr("Command"));
  editor->setFont(codeFont());
  editor->setTabChangesFocus(true);
  editor->setPlaceholderText("tf-opt --tf-shape-inference --xla-legalize-tf model.mlir");
  error->setObjectName("commandError");
  targets->setObjectName("goal");
  targets->setAccessibleName(tr("Target"));
  targets->addItem({}, QString());
  targets->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  for (const proto::Target &target : pipelineData().targets())
    targets->addItem(toQt(target.name() + ": " + target.title()), toQt(target.name()));

  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  run = buttons->addButton(tr("Run"), QDialogButtonBox::AcceptRole);
  run->setObjectName("runCommand");
  run->setToolTip("Ctrl+Enter");
  update = buttons->addButton(tr("Use Today's Passes"), QDialogButtonBox::ActionRole);
  update->setObjectName("updateCommand");
  auto *footer = new QHBoxLayout;
  footer->addWidget(plainLabel(tr("I want to reach")));
  footer->addWidget(targets);
  footer->addWidget(buttons, 1);
  auto *column = new QVBoxLayout(this);
  column->setSpacing(10);
  column->addWidget(wrappedLabel(
      tr("Paste a tf-opt or mlir-opt command, its flags alone, or a pass pipeline. Its passes "
         "replace the steps, and run on the model that is open: file names are ignored.")));
  column->addWidget(editor, 1);
  column->addWidget(error);
  column->addLayout(footer);
  run->setDefault(true);

  connect(editor, &QPlainTextEdit::textChanged, this, &CommandDialog::showAim);
  connect(update, &QPushButton::clicked, this, [this] { editor->setPlainText(updatedText); });
  connect(buttons, &QDialogButtonBox::accepted, this, &CommandDialog::submit);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  new QShortcut(tr("Ctrl+Return"), this, run, &QPushButton::click);
  showAim();
}

void CommandDialog::showAim() {
  const Result<ParsedPipeline> parsed =
      parsePipeline(editor->toPlainText().toStdString(), catalogue->tools());
  const proto::Target *aim = parsed ? impliedTarget(toPipeline(parsed->passes)) : nullptr;
  targets->setItemText(0, tr("what the passes aim at") +
                              (aim != nullptr ? toQt(" (" + aim->name() + ")") : QString()));
  run->setEnabled(!editor->toPlainText().trimmed().isEmpty());
  error->hide();
  update->hide();
}

void CommandDialog::submit() {
  run->setEnabled(false);
  emit submitted(editor->toPlainText(), targets->currentData().toString());
}

void CommandDialog::showError(const QString &message) {
  const Result<ParsedPipeline> parsed =
      parsePipeline(editor->toPlainText().toStdString(), catalogue->tools());
  const Modernized modern = modernize(*catalogue, toPipeline(parsed ? parsed->passes : Passes()));
  updatedText = toQt(toText(modern.pipeline));
  update->setVisible(!modern.changes.empty() && modern.complete);
  error->setText(modern.changes.empty() ? message : toQt(join(modern.changes, "\n")));
  error->show();
  run->setEnabled(true);
}

} // namespace stepwell
