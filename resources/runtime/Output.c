// How an exported program writes its files.
#include "resources/runtime/Output.h"

#include "resources/runtime/Report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MostLinks = 40 };

/// The file that is being written, as long as `partialExists` is set.
static char partial[PATH_MAX + 32];
static volatile sig_atomic_t partialExists;

static bool sameFile(const struct stat *first, const struct stat *second) {
  return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

_Noreturn static void cannotWrite(int code, const char *path) {
  int cause = errno;
  if (partialExists)
    unlink(partial);
  fail(code, "cannot write %s: %s", path, strerror(cause));
}

void refuseInputs(const char *path, const char *const *inputs, long count) {
  struct stat output;
  struct stat input;
  if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
    return;
  for (long i = 0; i < count; ++i)
    if (stat(inputs[i], &input) == 0 && sameFile(&input, &output))
      fail(ExitBadInput, "%s would replace the input %s; name another folder with -o", path,
           inputs[i]);
}

/// Null if the path is to be replaced, and not written into.
static FILE *openStream(const char *path, const struct stat *file) {
  int descriptor = -1;
  struct stat standard;
  for (int number = STDERR_FILENO; number >= STDOUT_FILENO; --number)
    if (fstat(number, &standard) == 0 && sameFile(&standard, file))
      descriptor = number;
  if (descriptor < 0 && S_ISREG(file->st_mode))
    return NULL;
  FILE *stream = descriptor < 0 ? fopen(path, "wb") : fdopen(dup(descriptor), "wb");
  if (!stream)
    cannotWrite(ExitBadInput, path);
  return stream;
}

/// The file at the end need not exist.
static void followLinks(const char *path, char place[PATH_MAX]) {
  snprintf(place, PATH_MAX, "%s", path);
  char target[PATH_MAX];
  ssize_t length = 0;
  for (int links = 0; (length = readlink(place, target, sizeof target)) > 0; ++links) {
    const char *slash = strrchr(place, '/');
    size_t folder = target[0] == '/' || !slash ? 0 : slash + 1 - place;
    errno = links == MostLinks ? ELOOP : ENAMETOOLONG;
    if (links == MostLinks || folder + length >= PATH_MAX)
      cannotWrite(ExitBadInput, path);
    memcpy(place + folder, target, length);
    place[folder + length] = '\0';
  }
}

/// `old` is the file that it will replace, or null.
static FILE *openPartial(const char *path, const char *place, const struct stat *old) {
  snprintf(partial, sizeof partial, "%s.%d.partial", place, getpid());
  partialExists = true;
  mode_t mode = old ? old->st_mode & ACCESSPERMS : DEFFILEMODE;
  int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0)
    cannotWrite(ExitBadInput, path);
  if (old) {
    // Only root may give a file away, and some file systems have neither owners nor modes.
    (void)!fchown(descriptor, -1, old->st_gid);
    fchmod(descriptor, mode);
    (void)!fchown(descriptor, old->st_uid, -1);
  }
  return fdopen(descriptor, "wb");
}

void writeWhole(const char *path, bool (*fill)(FILE *, const void *), const void *content) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  FILE *stream = exists ? openStream(path, &old) : NULL;
  if (stream) {
    if (!fill(stream, content) || fclose(stream) != 0)
      cannotWrite(ExitFailed, path);
    return;
  }
  char place[PATH_MAX];
  followLinks(path, place);
  FILE *file = openPartial(path, place, exists ? &old : NULL);
  if (!file || !fill(file, content) || fclose(file) != 0 || rename(partial, place) != 0)
    cannotWrite(ExitFailed, path);
  partialExists = false;
}

static void endWithoutPartial(int number) {
  if (partialExists)
    unlink(partial);
  signal(number, SIG_DFL);
  raise(number);
}

void handleSignals(void) {
  static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  for (size_t i = 0; i < sizeof endings / sizeof *endings; ++i)
    // A signal that the caller ignores, as nohup does, stays ignored.
    if (signal(endings[i], SIG_IGN) != SIG_IGN)
      signal(endings[i], endWithoutPartial);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

void finishStandardOutput(void) {
  if (fflush(stdout) != 0 || ferror(stdout))
    cannotWrite(ExitFailed, "the standard output");
}
