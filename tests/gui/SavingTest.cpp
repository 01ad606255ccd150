// What the window asks and refuses before it writes, and which files its workspace answers for.
#include "app/window/Opener.h"
#include "core/base/Files.h"
#include "core/session/ModelHash.h"
#include "tests/gui/Driver.h"
#include "tests/gui/Programs.h"
#include "tests/gui/Suites.h"
#include "views/common/MessageBar.h"

#include <QCryptographicHash>
#include <QDialog>
#include <QDir>
#include <QTest>

namespace stepwell {
namespace {

QString questionDetails(Driver &user) {
  return user.find<QDialog>("question").accessibleDescription();
}

QStringList entriesOf(Driver &user) {
  return QDir(user.folder.path()).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot);
}

std::string sha256(const QByteArray &bytes) {
  return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

} // namespace

class SavingTest : public QObject {
  Q_OBJECT

private slots:
  void initTestCase() { setUpSuite(); }

  void asksAboutEveryFileThatAnExportWouldReplace() {
    Driver user;
    user.open(installRoot().c_str() + QString("/share/stepwell/samples/matmul.mlir"));
    const QStringList old{user.write("net.h", "old"), user.write("net.weights.bin", "old")};
    for (const QString answer : {"Cancel", "Replace"}) {
      user.trigger("exportBundle");
      user.press("exportProgram");
      user.saveAs(user.path("net.o"));
      QCOMPARE(questionDetails(user).split('\n').mid(1), old);
      user.answer(answer);
      for (const QString &file : old)
        QCOMPARE(contentOf(file) == "old", answer == "Cancel");
      if (answer == "Cancel")
        QTRY_COMPARE(entriesOf(user), QStringList({"net.h", "net.weights.bin"}));
    }
    QVERIFY(contentOf(user.path("net.o")).startsWith("\177ELF"));
  }

  void asksBeforeAModuleAPictureOrAWorkspaceReplacesAFile() {
    Driver user;
    user.open(user.write("model.mlir", sumsTimesOne), "cse");
    for (const auto &[action, name] :
         {std::pair("exportText", "a.mlir"), {"exportSvg", "a.svg"}, {"saveAs", "a.stepwell"}}) {
      const QString file = user.write(name, "old");
      user.exportAs(action, file);
      QTRY_VERIFY(user.window.findChild<QDialog *>("question"));
      QVERIFY(questionDetails(user).endsWith(file));
      QCOMPARE(contentOf(file), "old");
      user.answer("Replace");
      QVERIFY(contentOf(file) != "old");
    }
  }

  void refusesToReplaceWhatItReads() {
    Driver user;
    const QString model = user.write("model.mlir", sumsTimesOne);
    const QString preset = user.write("p.txtpb", "format_version: 1 steps { pass: 'cse' }");
    user.window.opener().open({.source = model.toStdString(), .preset = preset.toStdString()});
    user.waitUntilIdle();
    user.exportAs("save", user.path("work.stepwell"));
    for (const auto &[file, words] : {std::pair(model, "open model itself"),
                                      {preset, "preset file"},
                                      {user.path("work.stepwell"), "open workspace"}})
      for (const char *action : {"exportText", "exportSvg"}) {
        user.find<MessageBar>().clear();
        const QByteArray before = contentOf(file);
        user.exportAs(action, file);
        QTRY_VERIFY2(user.message().contains(words), qPrintable(user.message()));
        QCOMPARE(contentOf(file), before);
      }
  }

  void theHashCoversAttachmentsAndOneSavedWithoutThemStillHolds() {
    Driver user;
    const QString folder = user.path("dense");
    const std::string model = folder.toStdString();
    std::filesystem::copy(installRoot() / "share/stepwell/samples/dense", model,
                          std::filesystem::copy_options::recursive);
    QByteArray own;
    for (const char *name : {"/saved_model.pb", "/variables/variables.data-00000-of-00001",
                             "/variables/variables.index"})
      own += contentOf(folder + name);
    QDir(folder).mkpath("assets");
    user.write("dense/assets/words.txt", "old");
    user.write("dense/fingerprint.pb", "of no effect");

    const std::string saved = modelHash(model, Limits(), {});
    QCOMPARE(saved, sha256(own + "old"));
    QCOMPARE(*compareModel(model, saved, Limits(), {}), ModelState::Same);
    user.write("dense/assets/words.txt", "new");
    QCOMPARE(*compareModel(model, saved, Limits(), {}), ModelState::Changed);
    QCOMPARE(*compareModel(model, sha256(own), Limits(), {}), ModelState::Same);
    user.write("dense/variables/variables.index", "new");
    QCOMPARE(*compareModel(model, sha256(own), Limits(), {}), ModelState::Changed);
  }
};

const Registration<SavingTest> savingTest;

} // namespace stepwell

#include "SavingTest.moc"
