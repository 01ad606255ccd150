// A step's problems as a tree: causes where they are known, then kinds of op, then single ops.
#pragma once

#include "core/explain/causes/Explain.h"
#include "core/session/StepFacts.h"

#include <QAbstractItemModel>
#include <QIcon>

namespace stepwell {

class ProblemsModel : public QAbstractItemModel {
  Q_OBJECT
public:
  enum Column { What, Count, Where, ColumnCount };

  using QAbstractItemModel::QAbstractItemModel;

  /// Takes null for no step. Without a diagnosis, the top rows are what the pass said and the
  /// stuck ops by name. Either way, every marked op has a row.
  void setProblems(StepFactsPtr facts, std::shared_ptr<const Diagnosis> diagnosis);
  /// All the ops within a row.
  std::vector<uint32_t> opsOf(const QModelIndex &index) const;
  /// The cause that a row is or lies within; null if there is none.
  const Cause *causeOf(const QModelIndex &index) const;
  /// The first row of the op itself; invalid if it has none.
  QModelIndex indexOfOp(uint32_t op) const;
  /// The top rows in front of this one are the pass's messages.
  int messageCount() const { return messages; }

  QModelIndex index(int row, int column, const QModelIndex &parent = {}) const override;
  QModelIndex parent(const QModelIndex &child) const override;
  int rowCount(const QModelIndex &parent = {}) const override;
  int columnCount(const QModelIndex & /*parent*/ = {}) const override { return ColumnCount; }
  QVariant data(const QModelIndex &index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
  /// A group without subgroups has a row for each of its ops.
  struct Group {
    QIcon icon;
    QString title;
    QString detail;
    QString where;
    std::vector<uint32_t> ops;
    const Cause *cause = nullptr;
    size_t parent = 0;
    int row = 0;
    std::vector<size_t> subgroups;
  };

  size_t addGroup(size_t parent, Group group);
  void addMessages();
  void addBlamed(const std::vector<uint32_t> &ops);
  /// The marked ops that no cause has.
  void addUnexplained();
  void addBlockers(size_t parent, const std::vector<Blocker> &blockers);
  void addCause(const Cause &cause);
  /// Null for the row of a single op.
  const Group *groupAt(const QModelIndex &index) const;
  QString text(const QModelIndex &index) const;

  StepFactsPtr facts;
  std::shared_ptr<const Diagnosis> diagnosis;
  /// The first is the root. A row's internal id is the group that holds it.
  std::vector<Group> groups{Group{}};
  int messages = 0;
};

} // namespace stepwell
