// Keeps snapshots in memory under a budget, and the others in a temporary file.
#pragma once

#include "core/protocol/Snapshot.pb.h"

#include <memory>

namespace stepwell {

using SnapshotPtr = std::shared_ptr<const proto::Snapshot>;

/// Points to a snapshot that may have been evicted. Using it reads it back if need be, which never
/// involves an engine and is safe on any thread.
///
/// What `*` and `->` give stays valid only to the end of the statement. To keep a reference into
/// the snapshot for longer, hold on to the SnapshotPtr that this converts to.
class StoredSnapshot {
public:
  struct Borrowed {
    operator const proto::Snapshot &() const [[clang::lifetimebound]] { return *snapshot; }
    SnapshotPtr snapshot;
  };

  StoredSnapshot() = default;
  /// For a snapshot that is under no budget.
  StoredSnapshot(SnapshotPtr snapshot);

  operator SnapshotPtr() const;
  SnapshotPtr operator->() const { return *this; }
  Borrowed operator*() const { return {*this}; }
  explicit operator bool() const { return slot != nullptr; }
  bool operator==(const StoredSnapshot &) const = default;

private:
  friend class SnapshotStore;
  struct Slot;
  std::shared_ptr<Slot> slot;
};

/// Copies share one budget and one file. The snapshots may outlive them all.
class SnapshotStore {
public:
  /// In bytes. The few snapshots that were used last stay in memory whatever their size.
  explicit SnapshotStore(double budget);

  StoredSnapshot add(SnapshotPtr snapshot);

private:
  friend class StoredSnapshot;
  struct State;
  std::shared_ptr<State> state;
};

} // namespace stepwell
