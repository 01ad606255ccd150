// Starts the application, and takes the screenshot if one was asked for.
#include "app/window/Window.h"

#include "app/window/Document.h"
#include "app/window/MainWindow.h"
#include "app/window/Opener.h"
#include "core/base/Files.h"
#include "views/common/Words.h"
#include "views/problems/RuntimePanel.h"

#include <QApplication>
#include <QLocale>
#include <QSaveFile>
#include <QStandardPaths>
#include <QTimer>

#include <clocale>
#include <iostream>

namespace stepwell {
namespace {

int complain(const Error &error) {
  std::cerr << "stepwell: " << error.message << '\n';
  return error.kind == Error::Kind::BadInput ? 2 : 1;
}

/// The libraries look for their data in the environment that they were built in, which a packaged
/// Stepwell does not have.
void useBundledData() {
  for (const auto &[variable, name] : {std::pair("FONTCONFIG_FILE", "etc/fonts.conf"),
                                       {"XKB_CONFIG_ROOT", "share/X11/xkb"},
                                       {"XLOCALEDIR", "share/X11/locale"}})
    if (std::error_code fault; std::filesystem::exists(installRoot() / name, fault))
      setenv(variable, (installRoot() / name).c_str(), /*overwrite=*/0);
}

int saveScreenshot(QWidget &window, const std::string &path) {
  QSaveFile file(toQt(path));
  if (file.open(QIODevice::WriteOnly) && window.grab().save(&file, "PNG") && file.commit())
    return 0;
  return complain({"Cannot write " + path + ": " + file.errorString().toStdString() + "."});
}

void takeScreenshot(MainWindow &window, const WindowRequest &request) {
  // From the event loop, so that the views have laid themselves out.
  auto finish = [&](const Status &status) {
    QTimer::singleShot(0, &window, [&, status] {
      QApplication::sendPostedEvents();
      QApplication::exit(status ? saveScreenshot(window, request.screenshot)
                                : complain(status.error()));
    });
  };
  if (request.file.empty())
    return finish(Done{});
  window.opener().openUnattended(request, [&, finish](const Status &opened) {
    if (!opened)
      return finish(opened);
    window.session().run(SIZE_MAX, [&, finish](const Status &ran) {
      window.selection().selectRow(window.session().lastRun());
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

int runWindow(int argc, char **argv, const WindowRequest &request) {
  useBundledData();
  const QApplication application(argc, argv);
  // Qt has just adopted the user's locale. IR has decimal points, and so has all that we show.
  std::setlocale(LC_NUMERIC, "C");
  QLocale::setDefault(QLocale::English);
  QApplication::setDesktopFileName("stepwell");
  QApplication::setApplicationDisplayName("Stepwell");

  MainWindow window;
  window.findChild<RuntimePanel *>()->choose(request.runtime);
  if (request.screenshot.empty()) {
    window.restoreLayout();
    window.document().keepDraftsIn(
        QStandardPaths::writableLocation(QStandardPaths::GenericStateLocation) +
        "/stepwell/drafts");
    QObject::connect(&application, &QApplication::aboutToQuit, &window, &MainWindow::saveLayout);
  }
  window.show();
  if (!request.screenshot.empty())
    takeScreenshot(window, request);
  else if (!request.file.empty())
    window.opener().open(request);
  return QApplication::exec();
}

} // namespace stepwell
