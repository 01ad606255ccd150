// Keeps snapshots in memory under a budget, and the others in a temporary file.
#include "core/workspace/SnapshotStore.h"

#include <atomic>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <mutex>
#include <unistd.h>

namespace stepwell {
namespace {

/// A step, its parent and the import are looked at together, and a comparison adds one.
constexpr size_t alwaysKept = 4;

/// An estimate, since protobuf's own count takes as long as parsing.
double bytesOf(const proto::Snapshot &snapshot) {
  constexpr size_t perOp = 300;
  size_t bytes = snapshot.text().size() + perOp * snapshot.ops_size();
  for (const std::string &text : snapshot.strings())
    bytes += text.size();
  return static_cast<double>(bytes);
}

/// A file without a name, which goes with its descriptor. -1 if none can be made.
int openTemporaryFile() {
  std::error_code ignored;
  std::string name = std::filesystem::temp_directory_path(ignored) / "stepwell-XXXXXX";
  const int file = ignored ? -1 : mkostemp(name.data(), O_CLOEXEC);
  if (file >= 0)
    unlink(name.c_str());
  return file;
}

} // namespace

struct SnapshotStore::State {
  using Slot = StoredSnapshot::Slot;

  explicit State(double budget) : budget(budget) {}
  ~State() {
    if (file >= 0)
      close(file);
  }
  /// Counts a snapshot as being in memory, and evicts others to make room for it.
  void admit(const std::shared_ptr<Slot> &slot);

  const double budget;
  std::atomic<uint64_t> clock = 0;
  std::once_flag opening;
  int file = -1;
  std::atomic<off_t> fileSize = 0;
  std::mutex mutex; ///< Guards `inMemory`.
  std::vector<std::weak_ptr<Slot>> inMemory;
};

struct StoredSnapshot::Slot {
  ~Slot() {
    if (size > 0)
      fallocate(store->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
  }

  /// If the snapshot cannot be written, it stays in memory.
  void evict() {
    const std::scoped_lock lock(mutex);
    if (size == 0) {
      std::call_once(store->opening, [&] { store->file = openTemporaryFile(); });
      const std::string packed = kept->SerializeAsString();
      offset = store->fileSize.fetch_add(std::ssize(packed));
      if (packed.empty() ||
          pwrite(store->file, packed.data(), packed.size(), offset) != std::ssize(packed))
        return;
      size = std::ssize(packed);
    }
    borrowed = std::exchange(kept, nullptr);
  }

  SnapshotPtr readBack() const {
    std::string packed(size, '\0');
    auto snapshot = std::make_shared<proto::Snapshot>();
    if (pread(store->file, packed.data(), size, offset) != size ||
        !snapshot->ParseFromString(packed)) {
      std::fputs("stepwell: Cannot read a step back from the temporary folder.\n", stderr);
      std::_Exit(1);
    }
    return snapshot;
  }

  std::shared_ptr<SnapshotStore::State> store; ///< Null for a snapshot under no budget.
  double bytes = 0;
  std::atomic<uint64_t> lastUse = 0;
  std::mutex mutex; ///< Guards the rest.
  SnapshotPtr kept;
  /// After an eviction, someone may still hold the snapshot.
  std::weak_ptr<const proto::Snapshot> borrowed;
  off_t offset = 0, size = 0; ///< Its place in the file, once it has been written.
};

void SnapshotStore::State::admit(const std::shared_ptr<Slot> &slot) {
  std::vector<std::shared_ptr<Slot>> evicted;
  {
    const std::scoped_lock lock(mutex);
    inMemory.push_back(slot);
    std::vector<std::pair<uint64_t, std::shared_ptr<Slot>>> byUse;
    for (const std::weak_ptr<Slot> &each : std::exchange(inMemory, {}))
      if (std::shared_ptr<Slot> alive = each.lock())
        byUse.emplace_back(alive->lastUse, alive);
    std::ranges::sort(byUse, std::greater());
    double total = 0;
    for (auto &[use, each] : byUse)
      if (total += each->bytes; total <= budget || inMemory.size() < alwaysKept)
        inMemory.push_back(each);
      else
        evicted.push_back(std::move(each));
  }
  for (const std::shared_ptr<Slot> &each : evicted)
    each->evict();
}

SnapshotStore::SnapshotStore(double budget) : state(std::make_shared<State>(budget)) {}

StoredSnapshot SnapshotStore::add(SnapshotPtr snapshot) {
  const double bytes = bytesOf(*snapshot);
  StoredSnapshot stored(std::move(snapshot));
  stored.slot->store = state;
  stored.slot->bytes = bytes;
  stored.slot->lastUse = ++state->clock;
  state->admit(stored.slot);
  return stored;
}

StoredSnapshot::StoredSnapshot(SnapshotPtr snapshot) : slot(std::make_shared<Slot>()) {
  slot->kept = std::move(snapshot);
}

StoredSnapshot::operator SnapshotPtr() const {
  if (!slot->store)
    return slot->kept;
  slot->lastUse = ++slot->store->clock;
  std::unique_lock lock(slot->mutex);
  if (slot->kept)
    return slot->kept;
  SnapshotPtr snapshot = slot->borrowed.lock();
  if (!snapshot)
    snapshot = slot->readBack();
  slot->kept = snapshot;
  lock.unlock();
  slot->store->admit(slot);
  return snapshot;
}

} // namespace stepwell
