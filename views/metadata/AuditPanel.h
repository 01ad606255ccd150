// The metadata audit: what share of each step's ops can be traced to the model, and who is to blame
// for the rest. While it is in sight, the other views mark the ops that it lists.
#pragma once

#include "views/metadata/AuditModels.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QTreeView;

namespace stepwell {

class Background;
class Selection;

class AuditPanel : public QWidget {
  Q_OBJECT
public:
  explicit AuditPanel(Selection &selection, QWidget *parent = nullptr);

  /// A dock behind a tab still counts as visible, so its owner has to tell.
  void setInSight(bool seen);

private:
  void audit();
  void listGaps();
  void offerFields(const proto::Snapshot &snapshot);

  Selection &selection;
  QComboBox *fields;
  QLabel *summary;
  ShareModel *shares;
  GapModel *gaps;
  QTreeView *shareTable;
  QTreeView *gapTable;
  Background *background;
  Audits audits;
  bool inSight = false;
};

} // namespace stepwell
