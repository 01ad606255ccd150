// Unsaved work, kept in a folder where it outlives a crash or a kill.
#include "core/workspace/session/Drafts.h"

#include "core/base/Files.h"

#include <QUuid>

namespace stepwell {
namespace {

constexpr int draftsKept = 10;

/// Null if a process that is still alive holds the lock.
std::unique_ptr<QLockFile> lockOn(const QString &draft) {
  auto lock = std::make_unique<QLockFile>(draft + ".lock");
  lock->setStaleLockTime(0);
  return lock->tryLock() ? std::move(lock) : nullptr;
}

} // namespace

Status Drafts::write(const SavedWorkspace &workspace) {
  if (!lock) {
    folder.mkpath(".");
    for (const QString &old : abandoned().mid(draftsKept))
      QFile::remove(old);
    own = folder.filePath(QUuid::createUuid().toString(QUuid::Id128) + workspaceSuffix);
    lock = lockOn(own);
  }
  return writeFile(own.toStdString(), workspaceText(own.toStdString(), workspace));
}

void Drafts::discard() {
  if (lock)
    QFile::remove(own);
  lock.reset();
}

QStringList Drafts::abandoned() const {
  QStringList drafts;
  for (const QFileInfo &file :
       QDir(folder.path()).entryInfoList({QString('*') + workspaceSuffix}, QDir::Files, QDir::Time))
    if (lockOn(file.filePath()))
      drafts << file.filePath();
  return drafts;
}

} // namespace stepwell
