// Unsaved work, kept in a folder where it outlives a crash or a kill.
#pragma once

#include "core/session/WorkspaceFile.h"

#include <QDir>
#include <QLockFile>

namespace stepwell {

/// Several processes can share the folder. Each locks the one autosave that it is writing.
class Autosaves {
public:
  explicit Autosaves(const QString &folder) : folder(folder) {}

  /// Replaces this object's own autosave, or starts one.
  Status write(const SavedWorkspace &workspace);
  /// Removes its own autosave: the work has been saved, or is not wanted.
  void discard();
  /// Leaves its own autosave for recovery. The next write() starts another.
  void abandon() { lock.reset(); }

  /// The path of its own autosave; empty if it has none.
  QString current() const { return lock ? own : QString(); }
  /// The autosaves that nobody is writing any more, newest first.
  QStringList abandoned() const;

private:
  QDir folder;
  QString own;
  std::unique_ptr<QLockFile> lock;
};

} // namespace stepwell
