// The passes of the catalogue that match a search, best first.
#pragma once

#include "core/pipeline/PassCatalogue.h"

#include <QAbstractTableModel>

#include <memory>

namespace stepwell {

class PassTrials;

class PassListModel : public QAbstractTableModel {
  Q_OBJECT
public:
  enum Column { Name, Effect, Description, ColumnCount };

  explicit PassListModel(std::shared_ptr<const PassCatalogue> catalogue, QObject *parent = nullptr);

  /// With trials, lists only the passes that they found to change the IR.
  void search(const QString &words, const PassTrials *filter = nullptr);
  /// Adds the passes that the trials have found since, at the end.
  void catchUp();
  const proto::PassInfo &pass(int row) const { return *matches[row]; }

  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;

private:
  std::shared_ptr<const PassCatalogue> catalogue;
  const PassTrials *trials = nullptr;
  std::vector<const proto::PassInfo *> matches;
  /// They match the words, but are not known to change the IR.
  std::vector<const proto::PassInfo *> heldBack;
};

} // namespace stepwell
