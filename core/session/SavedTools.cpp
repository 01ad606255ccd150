// Keeps the user's own tools in the settings: the group "tools" maps names to paths.
#include "core/session/SavedTools.h"

#include <QSettings>

namespace stepwell {

static QString keyOf(const Tool &tool) { return QString::fromStdString("tools/" + tool.name); }

void loadSavedTools() {
  QSettings settings;
  settings.beginGroup("tools");
  for (const QString &name : settings.childKeys())
    if (Result<Tool> tool =
            parseTool((name + '=' + settings.value(name).toString()).toStdString())) {
      tool->saved = true;
      registerTool(*tool);
    }
}

void saveTool(Tool tool) {
  tool.saved = true;
  registerTool(tool);
  QSettings().setValue(keyOf(tool), QString::fromStdString(tool.path));
}

void removeTool(const Tool &tool) {
  unregisterTool(tool.name);
  if (tool.saved)
    QSettings().remove(keyOf(tool));
}

} // namespace stepwell
