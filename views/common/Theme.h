// The colours, fonts and icons of the window, from resources/.
#pragma once

#include "core/analysis/Marks.h"

#include <QColor>
#include <QFont>
#include <QIcon>

#include <string_view>

namespace stepwell {

struct Theme {
  bool dark = false;
  QColor window, base, border, hover;
  QColor text, muted, faint;
  QColor accent, onAccent, selection;
  QColor good, warning, error, warningFill, errorFill;
  QColor added, addedToken, gone, removed, removedToken;
  QColor value, symbol, attribute, type, opName, number, string;
};

using ThemeColour = QColor Theme::*;

const Theme &theme();
/// Restyles the whole application.
void applyTheme(bool dark);

/// An icon of resources/icons, which follows the theme when it changes.
QIcon icon(const QString &name, ThemeColour colour = &Theme::text);
/// Red and amber, which are for marks alone. Metadata that is lacking has the accent.
QColor markColour(OpMark mark);
QIcon markIcon(OpMark mark);
/// The same for a dialect in every view and every run, and never red or amber.
QColor dialectColour(std::string_view dialect);
QFont codeFont();
/// The application's font, resized by a factor.
QFont scaledFont(double factor, QFont::Weight weight = QFont::Normal);

} // namespace stepwell
