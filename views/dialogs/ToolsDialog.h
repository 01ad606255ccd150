// Lists the user's own opt programs, and registers and removes them.
#pragma once

#include "core/client/Tools.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QPushButton;
class QTreeWidget;

namespace stepwell {

class JobQueue;

/// Each change takes effect at once, and is kept in the settings.
class ToolsDialog : public QDialog {
  Q_OBJECT
public:
  ToolsDialog(JobQueue &jobs, QWidget *parent);

private:
  void addTool();
  void showTools();
  void showError(const std::string &message);

  JobQueue &jobs;
  std::vector<Tool> tools;
  QTreeWidget *list;
  QLineEdit *path;
  QPushButton *remove;
  QLabel *error;
};

} // namespace stepwell
