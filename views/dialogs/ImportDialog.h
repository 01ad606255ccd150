// Asks for what a model file cannot tell: the meta graph, the signature, the inputs' shapes and the
// outputs.
#pragma once

#include "core/base/Result.h"
#include "core/formats/Formats.h"
#include "core/protocol/Model.pb.h"

#include <QDialog>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;

namespace stepwell {

class ImportDialog : public QDialog {
  Q_OBJECT
public:
  /// `reason` says why the dialog appeared; it is empty if the user asked for it.
  ImportDialog(proto::ModelInfo info, EntryChoice entry, const proto::ImportOptions &options,
               const QString &reason, QWidget *parent);

  void accept() override;

signals:
  void chosen(const stepwell::proto::ImportOptions &options);

private:
  struct InputRow {
    QLineEdit *name;
    QLineEdit *shape;
    /// What the file says, which needs no repeating in the options.
    QString ownShape;
  };

  void listSignatures(const proto::ImportOptions &options);
  void showSignature(const proto::ImportOptions &options);
  void addInput(const proto::TensorInfo &own, const proto::TensorInfo *given);
  QLineEdit *nodeField(const QString &text, const QString &title);
  Result<proto::ImportOptions> readOptions() const;
  /// A bare graph has no signatures: any of its nodes may be an input or an output.
  bool freeForm() const;

  proto::ModelInfo info;
  QLabel *message;
  QComboBox *metaGraphs;
  QComboBox *signatures;
  QGridLayout *inputGrid;
  std::vector<InputRow> inputs;
  QLineEdit *outputs;
  QLineEdit *controlOutputs;
};

} // namespace stepwell
