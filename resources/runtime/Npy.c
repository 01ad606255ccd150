// A .npy file is a magic string, a version, a length, a header of that length in the form of a
// Python dictionary, and the elements.
#include "resources/runtime/Npy.h"

#include "resources/runtime/Output.h"
#include "resources/runtime/Report.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MagicSize = 6, MaxRank = 64, MaxHeaderSize = 1 << 20 };

typedef struct {
  char type[16];
  bool bigEndian;
  bool columnMajor;
  int64_t rank;
  int64_t shape[MaxRank];
} Header;

/// The text after `'key':`, or an empty one.
static const char *valueOf(const char *text, const char *key) {
  const char *found = strstr(text, key);
  const char *colon = found ? strchr(found, ':') : NULL;
  return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool parseShape(const char *text, Header *header) {
  if (*text++ != '(')
    return false;
  // Python 2 wrote an L after each size.
  for (; *(text += strspn(text, ", L")) != ')'; ++header->rank) {
    char *end = NULL;
    long long size = strtoll(text, &end, 10);
    if (end == text || header->rank == MaxRank)
      return false;
    header->shape[header->rank] = size;
    text = end;
  }
  return true;
}

static bool parseHeader(const char *text, Header *header) {
  const char *type = valueOf(text, "descr");
  if (*type != '\'' && *type != '"')
    return false;
  header->bigEndian = *++type == '>';
  type += strspn(type, "<>|=");
  snprintf(header->type, sizeof header->type, "%.*s", (int)strcspn(type, "'\""), type);
  const char *order = valueOf(text, "fortran_order");
  header->columnMajor = strncmp(order, "True", 4) == 0;
  return (header->columnMajor || strncmp(order, "False", 5) == 0) &&
         parseShape(valueOf(text, "shape"), header);
}

static void readExactly(FILE *file, const char *path, void *data, size_t bytes) {
  if (fread(data, 1, bytes, file) == bytes)
    return;
  if (ferror(file))
    fail(ExitBadInput, "cannot read %s: %s", path, strerror(errno));
  fail(ExitBadInput, "%s is truncated; save it again", path);
}

static Header readHeader(FILE *file, const char *path) {
  uint8_t start[MagicSize + 2] = {0};
  if (fread(start, 1, sizeof start, file) != sizeof start && ferror(file))
    fail(ExitBadInput, "cannot read %s: %s", path, strerror(errno));
  if (memcmp(start, magic, MagicSize) != 0)
    fail(ExitBadInput, "%s is not a .npy file; save each input with numpy.save", path);
  uint32_t size = 0;
  readExactly(file, path, &size, start[MagicSize] == 1 ? 2 : 4);
  if (size > MaxHeaderSize)
    fail(ExitBadInput, "%s has a damaged header; save it again", path);
  char *text = allocate(size + 1);
  readExactly(file, path, text, size);
  Header header = {0};
  if (!parseHeader(text, &header))
    fail(ExitBadInput, "%s has a damaged header, or does not hold a plain array", path);
  free(text);
  return header;
}

static void swapBytes(uint8_t *data, size_t bytes, size_t width) {
  for (uint8_t *number = data; number < data + bytes; number += width) {
    for (size_t low = 0, high = width - 1; low < high; ++low, --high) {
      uint8_t kept = number[low];
      number[low] = number[high];
      number[high] = kept;
    }
  }
}

static void makeRowMajor(uint8_t *data, const Port *port, size_t width) {
  uint8_t *columns = memcpy(allocate(port->bytes), data, port->bytes);
  for (size_t element = 0; element * width < (size_t)port->bytes; ++element) {
    // The column-major position is the row-major one with its digits reversed.
    size_t rest = element;
    size_t source = 0;
    for (int64_t dimension = port->rank - 1; dimension >= 0; --dimension) {
      source = source * port->shape[dimension] + rest % port->shape[dimension];
      rest /= port->shape[dimension];
    }
    memcpy(data + element * width, columns + source * width, width);
  }
  free(columns);
}

void readNpy(const char *path, const Port *port, uint8_t *data) {
  FILE *file = fopen(path, "rb");
  if (!file)
    fail(ExitBadInput, "cannot open %s: %s", path, strerror(errno));
  Header header = readHeader(file, path);
  if (strcmp(header.type, port->type) != 0)
    fail(ExitBadInput, "%s holds %s, but input '%s' is %s; convert it with astype", path,
         typeText(header.type).text, nameText(port->name).text, typeText(port->type).text);
  if (header.rank != port->rank ||
      memcmp(header.shape, port->shape, header.rank * sizeof *header.shape) != 0)
    fail(ExitBadInput, "%s has shape %s, but input '%s' was compiled for shape %s", path,
         shapeText(header.rank, header.shape).text, nameText(port->name).text,
         shapeText(port->rank, port->shape).text);
  readExactly(file, path, data, port->bytes);
  fclose(file);

  size_t width = strtoul(port->type + 1, NULL, 10);
  if (header.bigEndian)
    swapBytes(data, port->bytes, port->type[0] == 'c' ? width / 2 : width);
  if (header.columnMajor)
    makeRowMajor(data, port, width);
  if (port->type[0] == 'b')
    for (int64_t i = 0; i < port->bytes; ++i)
      data[i] = data[i] != 0;
}

typedef struct {
  const Port *port;
  const uint8_t *data;
} Array;

static bool writeContents(FILE *file, const void *content) {
  const Array *array = content;
  const Port *port = array->port;
  char header[2 * sizeof(Text)];
  int length =
      snprintf(header, sizeof header, "{'descr': '<%s', 'fortran_order': False, 'shape': %s, }",
               port->type, shapeText(port->rank, port->shape).text);
  // Spaces and a newline pad the header, so that the elements start at a multiple of 64.
  int padding = 63 - (MagicSize + 4 + length) % 64;
  int size = length + padding + 1;
  return fprintf(file, "%s%c%c%c%c%s%*s\n", magic, 1, 0, size % 256, size / 256, header, padding,
                 "") > 0 &&
         fwrite(array->data, 1, port->bytes, file) == (size_t)port->bytes;
}

void writeNpy(const char *path, const Port *port, const uint8_t *data) {
  writeWhole(path, writeContents, &(Array){port, data});
}
