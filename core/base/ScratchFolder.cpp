// Scratch folders, and their removal when a signal ends the process. A signal handler may neither
// allocate nor lock, so the folders are kept in a list that only grows, and are removed by plain
// system calls.
#include "core/base/ScratchFolder.h"

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <format>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

constexpr std::string_view namePrefix = ".stepwell-";

// NOLINTNEXTLINE(misc-no-recursion): an archive's folders have a bounded depth.
void removeTree(int parent, const char *name) {
  // An engine may still be adding files.
  constexpr int attempts = 10;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
      unlinkat(parent, name, 0);
      return;
    }
    alignas(dirent64) std::array<char, 2048> entries{};
    for (ssize_t size = 0; (size = getdents64(folder, entries.data(), entries.size())) > 0;)
      for (ssize_t at = 0; at < size;) {
        const auto *entry = reinterpret_cast<const dirent64 *>(&entries[at]);
        if (const std::string_view inner(+entry->d_name); inner != "." && inner != "..")
          removeTree(folder, +entry->d_name);
        at += entry->d_reclen;
      }
    close(folder);
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0)
      return;
  }
}

/// A signal that the caller ignores, as nohup does, stays ignored.
void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
    return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

} // namespace

struct ScratchFolder::Record {
  enum class State : uint8_t { Free, Claimed, Named };

  static Record &claim() {
    for (Record *record = first; record != nullptr; record = record->next)
      if (State free = State::Free; record->state.compare_exchange_strong(free, State::Claimed))
        return *record;
    auto *record = new Record{.next = first};
    while (!first.compare_exchange_weak(record->next, record)) {
    }
    return *record;
  }

  static inline std::atomic<Record *> first;
  std::atomic<State> state = State::Claimed;
  std::array<char, PATH_MAX> path{};
  Record *next;
};

ScratchFolder::ScratchFolder(Record &record) : folder(record.path.data()), record(&record) {}

Result<ScratchFolder> ScratchFolder::within(const fs::path &parent) {
  const std::string pattern = parent / std::format("{}XXXXXX", namePrefix);
  Record &record = Record::claim();
  record.path[pattern.copy(record.path.data(), record.path.size() - 1)] = '\0';
  // The record has the folder's name before the folder exists, so no signal comes in between.
  record.state = Record::State::Named;
  if (mkdtemp(record.path.data()) != nullptr)
    return ScratchFolder(record);
  record.state = Record::State::Free;
  return Error{std::format("Cannot write in {}: {}.", parent.string(), std::strerror(errno))};
}

Result<ScratchFolder> ScratchFolder::temporary() {
  std::error_code fault;
  const fs::path parent = fs::temp_directory_path(fault);
  if (fault)
    return Error{std::format(
        "The temporary folder cannot be used: {}. Set TMPDIR to a folder that you can write.",
        fault.message())};
  return within(parent);
}

ScratchFolder::~ScratchFolder() {
  if (record == nullptr)
    return;
  removeTree(AT_FDCWD, folder.c_str());
  record->state = Record::State::Free;
}

void ScratchFolder::removeAllOnSignals() {
  for (const int ending : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    handle(ending, [](int signal) {
      for (const Record *record = Record::first; record != nullptr; record = record->next)
        if (record->state == Record::State::Named)
          removeTree(AT_FDCWD, record->path.data());
      // A shell stops its loop or script only if the process ends by the signal itself.
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    });
  // Unlike SIG_IGN, a handler is not passed on to the programs that Stepwell starts.
  for (const int failedWrite : {SIGPIPE, SIGXFSZ})
    handle(failedWrite, [](int) {});
}

bool isInScratchFolder(const fs::path &file) {
  return file.parent_path().filename().string().starts_with(namePrefix);
}

} // namespace stepwell
