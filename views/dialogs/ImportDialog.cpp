// Asks for what a model file cannot tell.
#include "views/dialogs/ImportDialog.h"

#include "core/formats/InputSpec.h"
#include "core/formats/Tags.h"
#include "views/common/Theme.h"
#include "views/common/Widgets.h"
#include "views/common/Words.h"
#include "views/dialogs/Dialogs.h"

#include <QComboBox>
#include <QCompleter>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>

namespace stepwell {
namespace {

/// Completes the last name of a list that commas separate.
class ListCompleter : public QCompleter {
public:
  ListCompleter(const QStringList &names, QLineEdit *field)
      : QCompleter(names, field), field(field) {
    setFilterMode(Qt::MatchContains);
    setCaseSensitivity(Qt::CaseInsensitive);
  }
  QStringList splitPath(const QString &path) const override {
    return {path.section(',', -1).trimmed()};
  }
  QString pathFromIndex(const QModelIndex &index) const override {
    const QString earlier = field->text().section(',', 0, -2);
    return (field->text().contains(',') ? earlier + ", " : QString()) + index.data().toString();
  }

private:
  QLineEdit *field;
};

template <typename Names> void readList(const QLineEdit &field, Names &names) {
  for (const QString &name : field.text().split(','))
    if (!name.trimmed().isEmpty())
      *names.Add() = name.trimmed().toStdString();
}

/// Whether the dialog only asks the user to confirm shapes, and so reports no fault.
bool onlyProposes(const proto::ModelInfo &info, const proto::ImportOptions &options) {
  return options.ByteSizeLong() == 0 && info.signatures_size() == 1 &&
         std::ranges::any_of(info.signatures(0).inputs(), [](const proto::TensorInfo &input) {
           return !input.proposed_shape().empty();
         });
}

} // namespace

ImportDialog::ImportDialog(proto::ModelInfo modelInfo, EntryChoice entry,
                           const proto::ImportOptions &options, const QString &reason,
                           QWidget *parent)
    : QDialog(parent), info(std::move(modelInfo)),
      message(plainLabel(reason, onlyProposes(info, options) ? "" : "error")),
      metaGraphs(new QComboBox), signatures(new QComboBox), inputGrid(new QGridLayout),
      outputs(nodeField({}, tr("Outputs"))),
      controlOutputs(nodeField(toQtList(options.control_outputs()).join(", "), tr("Also run"))) {
  setWindowTitle(tr("Import Options"));
  setMinimumWidth(640);
  message->setObjectName("reason");
  message->setWordWrap(true);
  signatures->setAccessibleName(tr("Signature"));
  signatures->setObjectName("signature");
  metaGraphs->setObjectName("tags");
  metaGraphs->setAccessibleName(tr("Tags"));
  for (const proto::MetaGraphInfo &graph : info.meta_graphs())
    metaGraphs->addItem(toQt(tagsText(graph.tags())));
  const proto::TagSet &tags = options.has_tags() ? options.tags() : info.tags();
  metaGraphs->setCurrentIndex(std::max(0, metaGraphs->findText(toQt(tagsText(tags)))));
  listSignatures(options);
  controlOutputs->setPlaceholderText(tr("Nodes to run for their effects alone"));

  auto *inputList = new QWidget;
  QBoxLayout *inputColumn = tightColumn(inputList);
  inputColumn->addLayout(inputGrid);
  inputColumn->addStretch();
  inputGrid->setSpacing(6);
  auto *scroller = new QScrollArea;
  scroller->setWidget(inputList);
  scroller->setWidgetResizable(true);
  scroller->setFrameShape(QFrame::NoFrame);
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton *import = buttons->addButton(tr("Import"), QDialogButtonBox::AcceptRole);
  if (freeForm())
    connect(buttons->addButton(tr("Add an Input"), QDialogButtonBox::ResetRole),
            &QPushButton::clicked, this, [this] { addInput({}, nullptr); });
  QLabel *hint = plainLabel(tr("A shape is written 1x224x224x3 or scalar, or with a type, 1x8:i32. "
                               "A ? leaves a dimension dynamic."),
                            "muted");
  hint->setWordWrap(true);

  QFormLayout *form = dialogForm(this);
  form->addRow(message);
  form->addRow(tr("Format"), plainLabel(toQt(info.format())));
  form->addRow(tr("Tags"), metaGraphs);
  form->addRow(tr("Signature"), signatures);
  form->addRow(tr("Inputs"), scroller);
  form->addRow(QString(), hint);
  form->addRow(tr("Outputs"), outputs);
  form->addRow(tr("Also run"), controlOutputs);
  form->addRow(buttons);
  // Only a button that is already within the dialog can become its default.
  import->setDefault(true);
  form->setRowVisible(metaGraphs, metaGraphs->count() > 1);
  form->setRowVisible(signatures, !freeForm());
  form->setRowVisible(controlOutputs, entry == EntryChoice::Nodes);
  message->setVisible(!reason.isEmpty());

  showSignature(options);
  scroller->setFixedHeight(std::clamp(static_cast<int>(inputs.size()) + int{freeForm()}, 1, 6) *
                           (outputs->sizeHint().height() + 8));
  connect(metaGraphs, &QComboBox::currentIndexChanged, this, [this] {
    listSignatures({});
    showSignature({});
  });
  connect(signatures, &QComboBox::currentIndexChanged, this, [this] { showSignature({}); });
  connect(buttons, &QDialogButtonBox::accepted, this, &ImportDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

bool ImportDialog::freeForm() const {
  return info.meta_graphs().empty() &&
         (info.signatures().empty() || info.signatures(0).name().empty());
}

void ImportDialog::listSignatures(const proto::ImportOptions &options) {
  if (metaGraphs->count() > 1)
    *info.mutable_signatures() = info.meta_graphs(metaGraphs->currentIndex()).signatures();
  const QSignalBlocker quiet(signatures);
  signatures->clear();
  for (const proto::Signature &signature : info.signatures())
    signatures->addItem(toQt(signature.name()));
  const int given = signatures->findText(toQt(options.signature()));
  signatures->setCurrentIndex(given >= 0 ? given
                                         : std::max(0, signatures->findText("serving_default")));
}

QLineEdit *ImportDialog::nodeField(const QString &text, const QString &title) {
  auto *field = new QLineEdit(text);
  field->setAccessibleName(title);
  field->setCompleter(new ListCompleter(toQtList(info.nodes()), field));
  return field;
}

void ImportDialog::showSignature(const proto::ImportOptions &options) {
  inputs.clear();
  clearLayout(*inputGrid);
  const proto::Signature signature =
      info.signatures().empty() ? proto::Signature() : info.signatures(signatures->currentIndex());

  auto named = [](const auto &tensors, const std::string &name) -> const proto::TensorInfo * {
    const auto found = std::ranges::find(tensors, name, &proto::TensorInfo::name);
    return found == tensors.end() ? nullptr : &*found;
  };
  // A bare graph's inputs come in the user's order, and may be any of its nodes.
  if (freeForm() && !options.inputs().empty()) {
    for (const proto::TensorInfo &given : options.inputs()) {
      const proto::TensorInfo *own = named(signature.inputs(), given.name());
      addInput(own != nullptr ? *own : proto::TensorInfo(), &given);
    }
  } else {
    for (const proto::TensorInfo &own : signature.inputs())
      if (!freeForm() || !own.optional())
        addInput(own, named(options.inputs(), own.name()));
  }

  QStringList all;
  for (const proto::TensorInfo &output : signature.outputs())
    all << toQt(output.name());
  outputs->setPlaceholderText(all.isEmpty() ? tr("Name the nodes whose values you want")
                                            : all.join(", "));
  if (all.isEmpty())
    outputs->setFocus();
  outputs->setText(toQtList(options.outputs()).join(", "));
}

void ImportDialog::addInput(const proto::TensorInfo &own, const proto::TensorInfo *given) {
  const QString name = toQt(given != nullptr ? given->name() : own.name());
  InputRow row{nodeField(name, tr("Input name")), new QLineEdit,
               own.ranked() ? toQt(shapeText(own)) : QString()};
  row.name->setReadOnly(!freeForm());
  row.name->setFocusPolicy(freeForm() ? Qt::StrongFocus : Qt::NoFocus);
  row.shape->setAccessibleName(tr("Shape of %1").arg(name));
  row.shape->setFont(codeFont());
  row.shape->setPlaceholderText(tr("unknown shape"));
  row.shape->setText(
      given != nullptr && given->ranked()
          ? toQt(shapeText(*given) + (given->type().empty() ? "" : ":" + given->type()))
      : own.ranked() ? row.ownShape
                     : toQt(proposalText(own)));
  const auto index = static_cast<int>(inputs.size());
  inputGrid->addWidget(row.name, index, 0);
  inputGrid->addWidget(row.shape, index, 1);
  inputGrid->addWidget(plainLabel(toQt(own.type()), "muted"), index, 2);
  if (index == 0)
    row.shape->setFocus();
  inputs.push_back(row);
}

Result<proto::ImportOptions> ImportDialog::readOptions() const {
  proto::ImportOptions options;
  if (metaGraphs->count() > 1)
    *options.mutable_tags() = info.meta_graphs(metaGraphs->currentIndex()).tags();
  options.set_signature(signatures->currentText().toStdString());
  for (const InputRow &row : inputs) {
    const QString name = row.name->text().trimmed();
    const QString shape = row.shape->text().trimmed();
    const bool asInFile = shape.isEmpty() || shape == row.ownShape;
    if (name.isEmpty() || (asInFile && !freeForm()))
      continue;
    STEPWELL_TRY(input, parseInput((asInFile ? name : name + '=' + shape).toStdString()));
    *options.add_inputs() = input;
  }
  readList(*outputs, *options.mutable_outputs());
  readList(*controlOutputs, *options.mutable_control_outputs());
  return options;
}

void ImportDialog::accept() {
  const Result<proto::ImportOptions> options = readOptions();
  if (!options) {
    message->setText(toQt(options.error().message));
    setRole(message, "error");
    message->show();
    return;
  }
  QDialog::accept();
  emit chosen(*options);
}

} // namespace stepwell
