// The passes of the catalogue that match a search, best first.
#include "views/dialogs/PassListModel.h"

#include "core/session/PassTrials.h"
#include "views/common/Theme.h"
#include "views/common/Words.h"

namespace stepwell {

PassListModel::PassListModel(std::shared_ptr<const PassCatalogue> catalogue, QObject *parent)
    : QAbstractTableModel(parent), catalogue(std::move(catalogue)),
      matches(this->catalogue->search("")) {}

void PassListModel::search(const QString &words, const PassTrials *filter) {
  beginResetModel();
  matches = catalogue->search(words.toStdString());
  trials = filter;
  heldBack.clear();
  if (trials != nullptr)
    heldBack.swap(matches);
  endResetModel();
  catchUp();
}

void PassListModel::catchUp() {
  std::erase_if(heldBack, [this](const proto::PassInfo *pass) {
    const Trial *trial = trials->find(pass->name());
    if (trial == nullptr || trial->status != StepStatus::Changed)
      return false;
    beginInsertRows({}, rowCount(), rowCount());
    matches.push_back(pass);
    endInsertRows();
    return true;
  });
}

int PassListModel::rowCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : static_cast<int>(matches.size());
}

int PassListModel::columnCount(const QModelIndex &parent) const {
  return parent.isValid() ? 0 : ColumnCount;
}

QVariant PassListModel::data(const QModelIndex &index, int role) const {
  if (!index.isValid())
    return {};
  const proto::PassInfo &info = pass(index.row());
  if (role == Qt::DisplayRole && index.column() == Effect) {
    const long gained = trials != nullptr ? trials->find(info.name())->opsGained : 0;
    return gained == 0 ? tr("same count")
                       : deltaText(gained) + (std::abs(gained) == 1 ? " op" : " ops");
  }
  if (role == Qt::DisplayRole)
    return index.column() == Name ? toQt(info.name()) : toQt(info.description()).simplified();
  if (role == Qt::ForegroundRole && index.column() != Name)
    return theme().muted;
  return {};
}

} // namespace stepwell
