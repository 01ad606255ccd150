// A form for one pass's options, made from the list that the pass itself gives.
#include "views/dialogs/OptionsDialog.h"

#include "core/pipeline/PipelineText.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QScrollArea>

namespace stepwell {
namespace {

QString givenValue(const proto::PassOption &option, const std::string &options) {
  QString given;
  for (const auto &[name, value] : splitOptions(options))
    if (name == option.name())
      given = value.empty() && option.type() == "bool" ? "true" : toQt(value);
  return given;
}

} // namespace

OptionsDialog::OptionsDialog(const proto::PassInfo &pass, const std::string &options,
                             QWidget *parent)
    : QDialog(parent), error(wrappedLabel({}, "error")) {
  setWindowTitle(tr("Options of %1").arg(toQt(pass.name())));
  auto *sheet = new QWidget;
  auto *form = new QFormLayout(sheet);
  form->setContentsMargins(0, 0, 8, 0);
  form->setVerticalSpacing(3);
  for (const proto::PassOption &option : pass.options()) {
    const Field &field = fields.emplace_back(makeField(option, givenValue(option, options)));
    const QString description = toQt(option.description()).simplified();
    field.widget->setObjectName(field.name);
    field.widget->setAccessibleName(field.name);
    field.widget->setAccessibleDescription(description);
    QLabel *name = plainLabel(field.name);
    name->setFont(codeFont());
    form->addRow(name, field.widget);
    QLabel *help = wrappedLabel(description, "muted");
    help->setContentsMargins(0, 0, 0, 10);
    form->addRow(help);
  }
  auto *scroll = new QScrollArea;
  scroll->setFrameShape(QFrame::NoFrame);
  scroll->setFocusPolicy(Qt::NoFocus);
  scroll->setWidgetResizable(true);
  scroll->setWidget(sheet);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  auto *column = new QVBoxLayout(this);
  column->setSpacing(12);
  column->addWidget(wrappedLabel(toQt(pass.description()).simplified()));
  column->addWidget(scroll, 1);
  column->addWidget(error);
  column->addWidget(buttons);
  error->setObjectName("optionsError");
  error->hide();
  resize(640, std::min(form->totalHeightForWidth(600) + 130, 620));
  connect(buttons, &QDialogButtonBox::accepted, this, &OptionsDialog::submit);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

OptionsDialog::Field OptionsDialog::makeField(const proto::PassOption &option,
                                              const QString &given) {
  const QString name = toQt(option.name());
  const QString usual = toQt(option.default_value());
  if (option.type() == "bool") {
    auto isOn = [](const QString &word) { return word == "1" || word.toLower() == "true"; };
    auto *box = new QCheckBox;
    const bool was = isOn(given.isEmpty() ? usual : given);
    box->setChecked(was);
    // What was given stays as it is written, so that an untouched form is no change.
    return {name, box, [=] {
              const bool on = box->isChecked();
              return on == was ? given : QString(on == isOn(usual) ? "" : on ? "true" : "false");
            }};
  }
  if (!option.choices().empty()) {
    auto *box = new QComboBox;
    box->addItem(usual.isEmpty() ? tr("default") : tr("default (%1)").arg(usual), QString());
    for (const std::string &choice : option.choices())
      box->addItem(toQt(choice), toQt(choice));
    if (!given.isEmpty() && box->findData(given) < 0)
      box->addItem(given, given);
    box->setCurrentIndex(std::max(box->findData(given), 0));
    return {name, box, [box] { return box->currentData().toString(); }};
  }
  auto *line = new QLineEdit;
  line->setMaxLength(INT_MAX);
  line->setText(given);
  line->setPlaceholderText(!usual.isEmpty()          ? usual
                           : option.type() == "list" ? tr("values, with commas between them")
                                                     : toQt(option.type()));
  return {name, line, [line] {
            const QString text = line->text().trimmed();
            // A bare space would start another option.
            return splitOptions(text.toStdString()).size() > 1 ? '{' + text + '}' : text;
          }};
}

void OptionsDialog::submit() {
  QStringList options;
  for (const Field &field : fields)
    if (const QString value = field.value(); !value.isEmpty())
      options << field.name + '=' + value;
  emit submitted(options.join(' '));
}

void OptionsDialog::showError(const QString &message) {
  error->setText(message);
  error->show();
}

} // namespace stepwell
