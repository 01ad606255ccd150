// Saving, reopening and recovering work, and using the window without a mouse.
#include "app/window/Document.h"
#include "app/window/Opener.h"
#include "core/base/Files.h"
#include "core/session/WorkspaceFile.h"
#include "tests/gui/Programs.h"
#include "tests/gui/Suites.h"
#include "views/common/Words.h"

#include <QAbstractButton>
#include <QAccessible>
#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QDockWidget>
#include <QDropEvent>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QProcess>

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace stepwell {
namespace {

QString fixture(const QString &name) { return STEPWELL_WORKSPACES "/" + name; }

QString question(Driver &user) { return user.find<QDialog>("question").accessibleName(); }

/// Runs cse and canonicalize, and saves that. Returns the workspace's path.
QString savedWork(Driver &user) {
  user.open(user.write("model.mlir", sumsTimesOne), "cse,canonicalize");
  user.trigger("runAll");
  user.exportAs("save", user.path("work"));
  return user.path("work.stepwell");
}

/// A copy of the first version's workspace, with a text replaced, beside its model.
QString variant(Driver &user, const QByteArray &from, const QByteArray &to) {
  user.write("double.mlir", contentOf(fixture("double.mlir")));
  return user.write("variant.stepwell", contentOf(fixture("version1.stepwell")).replace(from, to));
}

const QStringList bothChanged{"cse: changed", "canonicalize: changed"};

} // namespace

class DesktopTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  // The file must never change: every later release has to open it.
  void versionOneOpensAndSavesAsItWas() {
    Driver user;
    user.write("double.mlir", contentOf(fixture("double.mlir")));
    const QByteArray original = contentOf(fixture("version1.stepwell"));
    const QString file = user.write("copy.stepwell", original);
    user.open(file);
    const QStringList steps{"cse: off", "Edited IR: changed", "canonicalize: unchanged",
                            "symbol-dce: not run"};
    QCOMPARE(user.steps(), steps);
    QVERIFY(selectedIr(user).contains("arith.muli"));
    QVERIFY(!user.window.isWindowModified());
    const Branches branches = user.window.session().branches();
    QCOMPARE(branches.all.size(), 2);
    QCOMPARE(branches.all[0].route.target->name(), "llvm");
    QCOMPARE(branches.all[0].route.pipeline[0].stage, "Lower");
    QCOMPARE(toText(branches.all[1].route.pipeline[2]), "canonicalize{max-iterations=2}");

    user.trigger("save");
    QVERIFY(contentOf(file) != original);
    Driver later;
    later.open(file);
    QVERIFY(later.window.session().branches().all == branches.all);
    QCOMPARE(later.window.session().model()->options.signature(), "main");
    QCOMPARE(later.steps(), steps);
  }

  void aWorkspaceOfTheFirstReleaseOpensWholeAndSavesTheSame() {
    Driver user;
    user.write("scale.mlir", contentOf(fixture("scale.mlir")));
    const QByteArray original = contentOf(fixture("branches.stepwell"));
    const QString file = user.write("copy.stepwell", original);
    user.open(file);
    QCOMPARE(user.steps().mid(0, 5),
             QStringList({"stepwell-pin-shapes: changed", "cse: unchanged", "Edited IR: changed",
                          "canonicalize: changed", "sccp: off"}));
    QCOMPARE(user.window.session().entriesDone(), 32);
    QVERIFY(!user.window.isWindowModified());

    user.trigger("save");
    QVERIFY(contentOf(file) != original);
    // Only the model has moved.
    QJsonObject before = QJsonDocument::fromJson(original).object();
    const QJsonObject after = QJsonDocument::fromJson(contentOf(file)).object();
    QJsonObject model = before["model"].toObject();
    model["path"] = user.path("scale.mlir");
    before["model"] = model;
    QCOMPARE(after, before);
  }

  void damagedFilesAreRefusedByName() {
    Driver user;
    for (const auto &[from, to, words] : std::initializer_list<std::array<const char *, 3>>{
             {"\"format_version\": 1", "\"format_version\": 2", "Update Stepwell"},
             {"\"format_version\"", "\"other\"", "is no workspace"},
             {"\"branches\": [", "\"branches\": ", "is damaged, or is no workspace"},
             {"\"llvm\"", "\"lvm\"", "lvm"},
             {"symbol-dce", "cse,cse", "Each step needs one"}}) {
      user.open(variant(user, from, to));
      QVERIFY2(user.message().contains(words), qPrintable(user.message()));
      QVERIFY(!user.window.session().model());
    }
  }

  // A cap on the size of files acts as a full disk if its signal is ignored, and else kills.
  void anInterruptedSaveLeavesTheOldFile() {
    Driver user;
    const QString file = user.write("old.stepwell", "old");
    const SavedWorkspace saved = *readWorkspaceFile(STEPWELL_WORKSPACES "/version1.stepwell");
    for (const bool killed : {false, true}) {
      const pid_t child = fork();
      if (child == 0) {
        signal(SIGXFSZ, killed ? +[](int) { raise(SIGKILL); } : SIG_IGN);
        const rlimit room{100, 100};
        setrlimit(RLIMIT_FSIZE, &room);
        _exit(writeFile(file.toStdString(), workspaceText(file.toStdString(), saved)) ? 0 : 1);
      }
      int status = 0;
      QCOMPARE(waitpid(child, &status, 0), child);
      QCOMPARE(killed ? WTERMSIG(status) : WEXITSTATUS(status), killed ? SIGKILL : 1);
      QCOMPARE(contentOf(file), "old");
    }
  }

  void aPassThatWritesAFileNeedsConsent() {
    Driver user;
    const QString output = user.path("written.txt");
    const QString file = variant(user, "canonicalize{max-iterations=2}",
                                 "snapshot-op-locations{filename=" + output.toUtf8() + "}");
    user.open(file);
    QCOMPARE(question(user), "Do you trust this workspace?");
    user.answer("Turn Them Off");
    user.trigger("runAll");
    QVERIFY(user.steps().contains("snapshot-op-locations: off"));
    QVERIFY(!QFile::exists(output));

    user.open(file);
    user.answer("Run Them");
    QVERIFY(QFile::exists(output));
  }

  void aModelThatMovedOrChangedIsAskedAbout() {
    Driver user;
    const QString work = savedWork(user);
    QVERIFY(QFile::rename(user.path("model.mlir"), user.path("moved.mlir")));
    Driver later;
    later.open(work);
    QCOMPARE(question(later), "The model has moved");
    later.answer("Locate");
    later.saveAs(user.path("moved.mlir"));
    QCOMPARE(later.steps(), bothChanged);
    QVERIFY(later.window.isWindowModified());

    user.write("model.mlir", QByteArray(sumsTimesOne).replace("xori", "ori"));
    later.open(work);
    QCOMPARE(question(later), "The model has changed");
    later.answer("Use It");
    QVERIFY(selectedIr(later).contains("arith.ori"));
  }

  void bothFilesOfAMovedComparisonAreLocated() {
    Driver user;
    const QString first = user.write("a.mlir", sumsTimesOne);
    const QString second = user.write("b.mlir", QByteArray(sumsTimesOne).replace("xori", "ori"));
    user.window.opener().open({.source = {first.toStdString(), second.toStdString()}});
    user.waitUntilIdle();
    user.trigger("save");
    user.saveAs(user.path("work.stepwell"));
    QVERIFY(QFile::rename(second, user.path("moved.mlir")));
    Driver later;
    later.open(user.path("work.stepwell"));
    later.answer("Locate");
    later.saveAs(first);
    later.saveAs(user.path("moved.mlir"));
    QVERIFY(later.window.session().model());
    QCOMPARE(later.window.session().model()->source.compareWith,
             user.path("moved.mlir").toStdString());
  }

  void closingAsksAboutUnsavedChanges() {
    Driver user;
    const QString work = savedWork(user);
    user.trigger("togglePass");
    QVERIFY(!user.window.close());
    user.answer("Save");
    QTRY_VERIFY(!user.window.isVisible());
    QVERIFY(contentOf(work).contains("\"disabled\": true"));
  }

  void workIsRecoveredAfterAKill() {
    Driver user;
    savedWork(user);
    const QString autosaves = user.path("stepwell/autosaves");
    user.window.document().keepAutosavesIn(autosaves);
    user.trigger("togglePass");
    QTRY_COMPARE(QDir(autosaves).entryList({"*.stepwell"}).size(), 1);
    const QString autosave = QDir(autosaves).entryInfoList({"*.stepwell"})[0].filePath();

    Driver later;
    later.window.document().keepAutosavesIn(autosaves);
    QVERIFY(!later.find<QAction>("recover").isEnabled());

    // What a kill leaves: the autosave, and the lock of a process that is gone.
    QProcess gone;
    gone.start("true");
    QVERIFY(gone.waitForStarted());
    const QByteArray pid = QByteArray::number(gone.processId());
    QVERIFY(gone.waitForFinished());
    const QByteArray lock = contentOf(autosave + ".lock");
    QVERIFY(QDir().mkpath(user.path("left")));
    user.write("left/a.stepwell", contentOf(autosave));
    user.write("left/a.stepwell.lock", pid + lock.mid(lock.indexOf('\n')));
    later.window.document().keepAutosavesIn(user.path("left"));
    QVERIFY(later.message().contains("model.mlir was left unsaved"));
    later.press("offer");
    QCOMPARE(later.steps(), QStringList({"cse: changed", "canonicalize: off"}));
    QVERIFY(later.window.isWindowModified());

    user.trigger("save");
    QVERIFY(!QFile::exists(autosave));
  }

  void aReloadLeavesNothingToRecover() {
    Driver user;
    savedWork(user);
    const QString autosaves = user.path("autosaves");
    user.window.document().keepAutosavesIn(autosaves);
    user.trigger("togglePass");
    user.trigger("reload");
    QCOMPARE(QDir(autosaves).entryList({"*.stepwell"}).size(), 1);
    QVERIFY(!user.find<QAction>("recover").isEnabled());
  }

  void aWorkspaceOpensByDropAndFromTheCommandLine() {
    Driver user;
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(fixture("version1.stepwell"))});
    QDragEnterEvent enter(QPointF(50, 200), Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop(QPointF(50, 200), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window, &enter);
    QApplication::sendEvent(&user.window, &drop);
    user.waitUntilIdle();
    QCOMPARE(user.window.session().branch().name, "square");
    QProcess program;
    program.start(QString::fromStdString(installRoot() / "bin/stepwell"),
                  {fixture("version1.stepwell"), "--screenshot", user.path("a.png")});
    QVERIFY(program.waitForFinished(-1));
    QCOMPARE(program.exitCode(), 0);
    QVERIFY(!program.readAllStandardError().contains("plugin"));
    QVERIFY(!QImage(user.path("a.png")).isNull());
  }

  void thePaletteRunsCommandsAndVisitsDocks() {
    Driver user;
    user.open(user.write("model.mlir", sumsTimesOne), "cse,canonicalize");
    auto run = [&](const QString &words) {
      user.window.activateWindow();
      QVERIFY(QTest::qWaitForWindowActive(&user.window));
      QTest::keyClick(&user.window, Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
      QTest::keyClicks(&user.find<QLineEdit>("paletteQuery"), words + '\r');
      user.waitUntilIdle();
    };
    run("rn all");
    QCOMPARE(user.steps(), bothChanged);
    user.find<QDockWidget>("Inspector").close();
    run("go inspector");
    QVERIFY(user.find<QDockWidget>("Inspector").isVisible());
  }

  void everyControlHasANameAndEveryPaneAKey() {
    Driver user;
    savedWork(user);
    QStringList nameless;
    for (QWidget *widget : user.window.findChildren<QWidget *>())
      if ((widget->focusPolicy() & Qt::TabFocus) != 0 && widget->focusProxy() == nullptr &&
          widget->window() == &user.window && widget->accessibleName().isEmpty() &&
          QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
        nameless << QString(widget->metaObject()->className()) + " in " +
                        widget->parent()->metaObject()->className();
    QCOMPARE(nameless.join(", "), "");

    user.window.activateWindow();
    QVERIFY(QTest::qWaitForWindowActive(&user.window));
    QSet<const QWidget *> visited;
    QList<QDockWidget *> docks = user.window.findChildren<QDockWidget *>();
    // The Runtime dock is only for TFLite files.
    QVERIFY(docks.removeOne(&user.find<QDockWidget>("Runtime")));
    for (qsizetype press = 0; press <= docks.size(); ++press) {
      QTest::keyClick(&user.window, Qt::Key_F6);
      for (const QDockWidget *dock : docks)
        if (dock->isAncestorOf(user.window.focusWidget()))
          visited << dock;
    }
    QCOMPARE(visited.size(), docks.size());
  }

  void namesFromFilesAreNeverReadAsMarkup() {
    Driver user;
    const QString name = "<b>bold<i>";
    user.open(user.write(name + ".mlir", sumsTimesOne), "cse");
    user.window.session().setRoute({{Entry(PassSpec{.name = "cse"}, "", name.toStdString())}});
    user.exportAs("save", user.path("work"));
    QVERIFY(QFile::remove(user.path(name + ".mlir")));
    user.clickStep(1);
    user.open(user.path("work.stepwell"));
    int shown = 0;
    for (const QLabel *label : user.window.findChildren<QLabel *>())
      if (label->text().contains(name)) {
        QCOMPARE(label->textFormat(), Qt::PlainText);
        ++shown;
      }
    // The step's purpose, and the question about the model.
    QVERIFY(shown >= 2);
  }

  void aLongNameIsCutBetweenCharacters() { QCOMPARE(shortened("größer", 3), "gr…"); }

  void docksAreRemembered() {
    Driver user;
    const QString work = savedWork(user);
    user.find<QDockWidget>("Inspector").close();
    user.window.saveLayout();
    Driver later;
    later.window.restoreLayout();
    later.open(work);
    QVERIFY(later.find<QDockWidget>("Steps").isVisible());
    QVERIFY(!later.find<QDockWidget>("Inspector").isVisible());
  }
};

const Registration<DesktopTest> desktopTest;

} // namespace stepwell

#include "DesktopTest.moc"
