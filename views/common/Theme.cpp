// The colours, fonts and icons of the window, from resources/.
#include "views/common/Theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPainter>
#include <QPixmapCache>
#include <QSvgRenderer>

#include <map>

namespace stepwell {
namespace {

Theme &current() {
  static Theme theme;
  return theme;
}

QByteArray resource(const QString &path) {
  QFile file(":/" + path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

const std::map<QString, ThemeColour> &colourNames() {
  static const std::map<QString, ThemeColour> names{{"window", &Theme::window},
                                                    {"base", &Theme::base},
                                                    {"border", &Theme::border},
                                                    {"hover", &Theme::hover},
                                                    {"text", &Theme::text},
                                                    {"muted", &Theme::muted},
                                                    {"faint", &Theme::faint},
                                                    {"accent", &Theme::accent},
                                                    {"onAccent", &Theme::onAccent},
                                                    {"selection", &Theme::selection},
                                                    {"good", &Theme::good},
                                                    {"warning", &Theme::warning},
                                                    {"error", &Theme::error},
                                                    {"warningFill", &Theme::warningFill},
                                                    {"errorFill", &Theme::errorFill},
                                                    {"added", &Theme::added},
                                                    {"addedToken", &Theme::addedToken},
                                                    {"gone", &Theme::gone},
                                                    {"removed", &Theme::removed},
                                                    {"removedToken", &Theme::removedToken},
                                                    {"value", &Theme::value},
                                                    {"symbol", &Theme::symbol},
                                                    {"attribute", &Theme::attribute},
                                                    {"type", &Theme::type},
                                                    {"opName", &Theme::opName},
                                                    {"number", &Theme::number},
                                                    {"string", &Theme::string}};
  return names;
}

QPalette paletteOf(const Theme &theme) {
  QPalette palette(theme.window, theme.window);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText,
                          QPalette::HighlightedText, QPalette::ToolTipText}) {
    palette.setColor(role, theme.text);
    palette.setColor(QPalette::Disabled, role, theme.faint);
  }
  palette.setColor(QPalette::Base, theme.base);
  palette.setColor(QPalette::ToolTipBase, theme.base);
  palette.setColor(QPalette::AlternateBase, theme.window);
  palette.setColor(QPalette::Highlight, theme.selection);
  palette.setColor(QPalette::PlaceholderText, theme.faint);
  palette.setColor(QPalette::Accent, theme.accent);
  palette.setColor(QPalette::Link, theme.accent);
  return palette;
}

class TintedIcon : public QIconEngine {
public:
  TintedIcon(QString name, ThemeColour colour) : name(std::move(name)), colour(colour) {}

  QIconEngine *clone() const override { return new TintedIcon(name, colour); }

  void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect,
                        pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
  }

  QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QString tint = (mode == QIcon::Disabled ? theme().faint : theme().*colour).name();
    const QString key = name + tint + QString::number(size.width());
    QPixmap pixmap;
    if (QPixmapCache::find(key, &pixmap))
      return pixmap;
    pixmap = QPixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(resource("icons/" + name + ".svg").replace("currentColor", tint.toLatin1()))
        .render(&painter);
    painter.end();
    QPixmapCache::insert(key, pixmap);
    return pixmap;
  }

private:
  QString name;
  ThemeColour colour;
};

} // namespace

const Theme &theme() { return current(); }

void applyTheme(bool dark) {
  const QJsonObject colours =
      QJsonDocument::fromJson(resource(dark ? "themes/dark.json" : "themes/light.json")).object();
  QString sheet = QString::fromUtf8(resource("themes/style.qss"));
  current().dark = dark;
  // Backwards, so that $errorFill is replaced before $error.
  for (auto it = colourNames().rbegin(); it != colourNames().rend(); ++it) {
    current().*(it->second) = QColor::fromString(colours[it->first].toString());
    sheet.replace("$" + it->first, colours[it->first].toString());
  }
  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::setPalette(paletteOf(current()));
  qApp->setStyleSheet(sheet);
}

QIcon icon(const QString &name, ThemeColour colour) { return QIcon(new TintedIcon(name, colour)); }

QColor markColour(OpMark mark) {
  if (mark == OpMark::Lacking)
    return theme().accent;
  return mark == OpMark::Blamed ? theme().error : theme().warning;
}

QIcon markIcon(OpMark mark) {
  if (mark == OpMark::Lacking)
    return icon("info", &Theme::accent);
  return mark == OpMark::Blamed ? icon("failed", &Theme::error) : icon("warning", &Theme::warning);
}

QColor dialectColour(std::string_view dialect) {
  // The hues run from lime to purple. Dialects that appear together lie far apart.
  constexpr int firstHue = 80;
  constexpr int hueCount = 220;
  static const std::map<std::string_view, int> hues{
      {"tf_executor", 290}, {"tf", 195},     {"tf_device", 85},  {"tfl", 150},    {"onnx", 170},
      {"caffe2", 110},      {"mhlo", 265},   {"stablehlo", 245}, {"chlo", 298},   {"shape", 90},
      {"linalg", 135},      {"tensor", 180}, {"arith", 215},     {"math", 295},   {"memref", 82},
      {"affine", 150},      {"scf", 170},    {"cf", 120},        {"vector", 270}, {"llvm", 240},
      {"tosa", 110}};
  if (dialect == "func" || dialect == "builtin")
    return theme().faint;
  int hue = 0;
  for (const char c : dialect)
    hue = (hue * 31 + static_cast<unsigned char>(c)) % hueCount;
  const auto known = hues.find(dialect);
  return QColor::fromHsl(known != hues.end() ? known->second : firstHue + hue, 140,
                         theme().dark ? 155 : 125);
}

QFont codeFont() {
  QFont font = QApplication::font();
  font.setFamilies({"Source Code Pro", "DejaVu Sans Mono", "monospace"});
  font.setStyleHint(QFont::Monospace);
  return font;
}

QFont scaledFont(double factor, QFont::Weight weight) {
  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * factor);
  font.setWeight(weight);
  return font;
}

} // namespace stepwell
