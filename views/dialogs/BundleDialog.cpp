// Asks for which processor a bundle or a shared library is, and for the form of its header.
#include "views/dialogs/BundleDialog.h"

#include "views/common/Widgets.h"
#include "views/dialogs/Dialogs.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

#include <array>

namespace stepwell {
namespace {

struct Processor {
  const char *title, *triple, *cpu;
  bool bareMetal = false;
};

constexpr std::array processors{
    Processor{"This machine", "", "native"},
    Processor{"Any x86-64", "", "x86-64"},
    Processor{"x86-64 with AVX2", "", "x86-64-v3"},
    Processor{"x86-64 with AVX-512", "", "x86-64-v4"},
    Processor{"AArch64 Linux", "aarch64-linux-gnu", ""},
    Processor{"Cortex-M0+", "thumbv6m-none-eabi", "cortex-m0plus", true},
    Processor{"Cortex-M4, hard float", "thumbv7em-none-eabihf", "cortex-m4", true},
    Processor{"Cortex-M7, hard float", "thumbv7em-none-eabihf", "cortex-m7", true},
    Processor{"Cortex-M55, hard float", "thumbv8.1m.main-none-eabihf", "cortex-m55", true},
};

} // namespace

BundleDialog::BundleDialog(ProgramKind kind, QWidget *parent)
    : QDialog(parent), kind(kind), triple(new QLineEdit), cpu(new QLineEdit), api(new QComboBox),
      positionIndependent(new QCheckBox(tr("Position-&independent code"))) {
  const bool bundle = kind == ProgramKind::Bundle;
  setWindowTitle(bundle ? tr("Export a Bundle") : tr("Export a Shared Library"));
  auto *processor = new QComboBox;
  processor->setObjectName("processor");
  for (int index = 0; index < std::ssize(processors); ++index)
    if (bundle || !*processors[index].triple)
      processor->addItem(tr(processors[index].title), index);
  connect(processor, &QComboBox::currentIndexChanged, this, [=, this] {
    const Processor &chosen = processors.at(processor->currentData().toInt());
    triple->setText(chosen.triple);
    cpu->setText(chosen.cpu);
    positionIndependent->setChecked(!chosen.bareMetal);
  });
  triple->setPlaceholderText(tr("This machine's"));
  auto describeCpu = [this] {
    cpu->setPlaceholderText(triple->text().isEmpty() ? tr("This machine's") : tr("Any"));
  };
  connect(triple, &QLineEdit::textChanged, this, describeCpu);
  describeCpu();
  cpu->setText(processors.front().cpu);
  api->setObjectName("api");
  api->addItems(
      {tr("Static: sizes and offsets as macros"), tr("Dynamic: a table to read at run time")});
  positionIndependent->setChecked(true);

  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Ok)->setText(tr("Export…"));
  buttons->button(QDialogButtonBox::Ok)->setObjectName("exportProgram");
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  QFormLayout *form = dialogForm(this);
  form->setSizeConstraint(QLayout::SetFixedSize);
  QLabel *purpose =
      wrappedLabel(bundle ? tr("An object file, a C header and the weights, for your own program.")
                          : tr("A library, a C header and the weights, for your own program."),
                   "muted");
  purpose->setMinimumWidth(460);
  form->addRow(purpose);
  form->addRow(tr("&Processor"), processor);
  form->addRow(tr("&Triple"), triple);
  form->addRow(tr("&CPU"), cpu);
  form->addRow(tr("&Header"), api);
  form->addRow(QString(), positionIndependent);
  form->addRow(buttons);
  form->setRowVisible(triple, bundle);
  form->setRowVisible(positionIndependent, bundle);
}

ProgramOptions BundleDialog::options() const {
  return {.kind = kind,
          .triple = triple->text().trimmed().toStdString(),
          .cpu = cpu->text().trimmed().toStdString(),
          .staticRelocations = !positionIndependent->isChecked(),
          .dynamicApi = api->currentIndex() == 1};
}

} // namespace stepwell
