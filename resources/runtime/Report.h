// Calls that end the program on an error, and how it names arrays in its messages.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { ExitFailed = 1, ExitBadInput = 2 };

/// Prints one line to stderr and exits.
_Noreturn void fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/// The model calls this when a cf.assert fails.
_Noreturn void stepwell_fail_check(const char *message);

/// Memory aligned to 64 bytes and filled with zeros. Exits if there is none.
void *allocate(size_t bytes);

typedef struct {
  char text[2048];
} Text;

/// A name from the model, with each byte of a control character spelled as `\1B`.
Text nameText(const char *name);

/// A shape as Python writes it: "()", "(3,)", "(2, 3)".
Text shapeText(int64_t rank, const int64_t *shape);

/// NumPy's name for a kind and size: "float32" for "f4".
Text typeText(const char *type);
