// Keeps the user's own tools in the settings: the group "tools" maps names to paths.
#include "core/session/SavedTools.h"

#include <QSettings>

namespace stepwell {

static QString keyOf(const Tool &tool) { return QString::fromStdString("tools/" + tool.name); }

void loadSavedTools(ToolRegistry &tools) {
  QSettings settings;
  settings.beginGroup("tools");
  for (const QString &name : settings.childKeys())
    if (Result<Tool> tool =
            parseTool((name + '=' + settings.value(name).toString()).toStdString())) {
      tool->saved = true;
      tools.add(*tool);
    }
}

void saveTool(ToolRegistry &tools, Tool tool) {
  tool.saved = true;
  tools.add(tool);
  QSettings().setValue(keyOf(tool), QString::fromStdString(tool.path));
}

void removeTool(ToolRegistry &tools, const Tool &tool) {
  tools.remove(tool.name);
  if (tool.saved)
    QSettings().remove(keyOf(tool));
}

} // namespace stepwell
