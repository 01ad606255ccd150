// Unsaved work, kept in a folder where it outlives a crash or a kill.
#include "core/session/Autosaves.h"

#include "core/base/Files.h"

#include <QUuid>

namespace stepwell {
namespace {

constexpr int autosavesKept = 10;

/// Null if a process that is still alive holds the lock.
std::unique_ptr<QLockFile> lockOn(const QString &autosave) {
  auto lock = std::make_unique<QLockFile>(autosave + ".lock");
  lock->setStaleLockTime(0);
  return lock->tryLock() ? std::move(lock) : nullptr;
}

} // namespace

Status Autosaves::write(const SavedWorkspace &workspace) {
  if (!lock) {
    folder.mkpath(".");
    for (const QString &old : abandoned().mid(autosavesKept))
      QFile::remove(old);
    own = folder.filePath(QUuid::createUuid().toString(QUuid::Id128) + workspaceSuffix);
    lock = lockOn(own);
  }
  return writeFile(own.toStdString(), workspaceText(own.toStdString(), workspace));
}

void Autosaves::discard() {
  if (lock)
    QFile::remove(own);
  lock.reset();
}

QStringList Autosaves::abandoned() const {
  QStringList autosaves;
  for (const QFileInfo &file :
       QDir(folder.path()).entryInfoList({QString('*') + workspaceSuffix}, QDir::Files, QDir::Time))
    if (lockOn(file.filePath()))
      autosaves << file.filePath();
  return autosaves;
}

} // namespace stepwell
