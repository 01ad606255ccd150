// Calls that end the program on an error, and how it names arrays in its messages.
#include "resources/runtime/Report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fail(int code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("error: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(code);
}

void stepwell_fail_check(const char *message) { fail(ExitFailed, "%s", nameText(message).text); }

void *allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, 64, bytes + 1) != 0)
    fail(ExitFailed, "out of memory: %zu bytes are needed", bytes);
  return memset(memory, 0, bytes);
}

/// The length of the control character that the UTF-8 text starts with, or 0. Beside ASCII's and
/// Unicode's own, those are the separators of lines and the bidirectional overrides.
static int controlLength(const uint8_t *text) {
  if (text[0] == 0xC2 && text[1] >= 0x80 && text[1] <= 0x9F)
    return 2;
  if (text[0] == 0xE2 && text[1] == 0x80 && text[2] >= 0xA8 && text[2] <= 0xAE)
    return 3;
  return text[0] < ' ' || text[0] == 0x7F;
}

Text nameText(const char *name) {
  Text result = {""};
  size_t end = 0;
  for (const uint8_t *at = (const uint8_t *)name; *at && end + 16 < sizeof result.text;) {
    int length = controlLength(at);
    if (length == 0)
      result.text[end++] = (char)*at++;
    for (; length > 0; --length)
      end += snprintf(result.text + end, 4, "\\%02X", *at++);
  }
  return result;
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
