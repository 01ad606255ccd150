// Starts the application, and takes the screenshot if one was asked for.
#include "app/window/Window.h"

#include "app/window/Document.h"
#include "app/window/MainWindow.h"
#include "app/window/Opener.h"
#include "app/window/Saver.h"
#include "core/base/Files.h"
#include "views/problems/RuntimePanel.h"

#include <QApplication>
#include <QBuffer>
#include <QLocale>
#include <QStandardPaths>
#include <QTimer>

#include <clocale>

namespace stepwell {
namespace {

/// The libraries look for their data in the environment that they were built in, which a packaged
/// Stepwell does not have.
void useBundledData() {
  for (const auto &[variable, name] : {std::pair("FONTCONFIG_FILE", "etc/fonts.conf"),
                                       {"XKB_CONFIG_ROOT", "share/X11/xkb"},
                                       {"XLOCALEDIR", "share/X11/locale"}})
    if (std::error_code fault; std::filesystem::exists(installRoot() / name, fault))
      setenv(variable, (installRoot() / name).c_str(), /*overwrite=*/0);
}

Status saveScreenshot(QWidget &window, const std::string &path) {
  QBuffer png;
  if (!window.grab().save(&png, "PNG"))
    return Error{"There is not enough memory for the screenshot.", Error::Kind::Failed};
  OutputFiles outputs(window.findChild<Saver *>()->inputs());
  STEPWELL_CHECK(outputs.addContent(path, png.data().toStdString()));
  return outputs.commit();
}

/// Quits the application, with how that went in `outcome`.
void takeScreenshot(MainWindow &window, const WindowRequest &request, Status &outcome) {
  // From the event loop, so that the views have laid themselves out.
  auto finish = [&](const Status &status) {
    QTimer::singleShot(0, &window, [&, status] {
      QApplication::sendPostedEvents();
      outcome = status ? saveScreenshot(window, request.screenshot) : status;
      QApplication::exit();
    });
  };
  if (request.source.path.empty())
    return finish(Done{});
  window.opener().openUnattended(request, [&, finish](const Status &opened) {
    if (!opened)
      return finish(opened);
    window.selection().runTo(SIZE_MAX, [&, finish](const Status &ran) {
      if (!window.advisor().advice().atWork())
        return finish(ran);
      QObject::connect(&window.advisor(), &Advisor::changed, &window, [&, finish, ran] {
        if (!window.advisor().advice().atWork())
          finish(ran);
      });
    });
  });
}

} // namespace

void muteOffscreenWarnings() {
  static QtMessageHandler next = nullptr;
  next = qInstallMessageHandler(
      [](QtMsgType type, const QMessageLogContext &context, const QString &text) {
        if (!text.startsWith("This plugin does not support"))
          next(type, context, text);
      });
}

Application::Application(std::string program) : name(std::move(program)) {
  useBundledData();
  muteOffscreenWarnings();
  argv[0] = name.data();
  application = std::make_unique<QApplication>(argc, argv.data());
  // Qt has just adopted the user's locale. IR has decimal points, and so has all that we show.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::English);
  QApplication::setDesktopFileName("stepwell");
  QApplication::setApplicationDisplayName("Stepwell");
}

Application::~Application() = default;

Status runWindow(const char *program, const Environment &environment,
                 const WindowRequest &request) {
  const Application application(program);
  MainWindow window(environment);
  window.findChild<RuntimePanel *>()->choose(request.runtime);
  if (request.screenshot.empty()) {
    window.restoreLayout();
    window.document().keepAutosavesIn(
        QStandardPaths::writableLocation(QStandardPaths::GenericStateLocation) +
        "/stepwell/drafts");
    QObject::connect(qApp, &QApplication::aboutToQuit, &window, &MainWindow::saveLayout);
  }
  window.show();
  Status outcome = Done{};
  if (!request.screenshot.empty())
    takeScreenshot(window, request, outcome);
  else if (!request.source.path.empty())
    window.opener().open(request);
  QApplication::exec();
  return outcome;
}

} // namespace stepwell
