// Calls that end the program on an error, and how it names arrays in its messages.
#include "resources/runtime/Report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(code);
}

void stepwell_fail_check(const char *message) { fail(ExitFailed, "%s", message); }

void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, 64, bytes + 1) != 0)
    fail(ExitFailed, "out of memory: %zu bytes are needed", bytes);
  return memset(memory, 0, bytes);
}

void writeWhole(const char *path, bool (*fill)(FILE *, const void *), const void *content) {
  size_t size = strlen(path) + 32;
  char *partial = allocate(size);
  snprintf(partial, size, "%s.%d.partial", path, getpid());
  FILE *file = fopen(partial, "wb");
  if (!file)
    fail(ExitBadInput, "cannot write %s: %s", path, strerror(errno));
  bool written = fill(file, content);
  if (fclose(file) != 0 || !written || rename(partial, path) != 0) {
    int cause = errno;
    remove(partial);
    fail(ExitFailed, "cannot write %s: %s", path, strerror(cause));
  }
  free(partial);
}

Text shapeText(int64_t rank, const int64_t *shape) {
  Text result = {"("};
  size_t end = 1;
  for (int64_t i = 0; i < rank && end + 32 < sizeof result.text; ++i)
    end += snprintf(result.text + end, 32, "%s%" PRId64, i ? ", " : "", shape[i]);
  snprintf(result.text + end, sizeof result.text - end, rank == 1 ? ",)" : ")");
  return result;
}

Text typeText(const char *type) {
  static const char kinds[] = "fiuc";
  static const char *const names[] = {"float", "int", "uint", "complex"};
  const char *kind = type[0] ? strchr(kinds, type[0]) : NULL;
  Text result;
  if (kind)
    snprintf(result.text, sizeof result.text, "%s%lu", names[kind - kinds],
             8 * strtoul(type + 1, NULL, 10));
  else if (strcmp(type, "b1") == 0 || strcmp(type, "V2") == 0)
    snprintf(result.text, sizeof result.text, type[0] == 'b' ? "bool" : "bfloat16");
  else
    snprintf(result.text, sizeof result.text, "type '%s'", type);
  return result;
}
