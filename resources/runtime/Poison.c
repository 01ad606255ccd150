// Fills fresh memory in a program that stepwell-poison-memory has been over.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/// The byte is that of STEPWELL_POISON, or else 255, which makes a NaN of every type of float.
void stepwell_poison(void *start, int64_t bytes) {
  static _Thread_local int poison = -1;
  if (poison < 0) {
    const char *chosen = getenv("STEPWELL_POISON");
    poison = chosen ? (uint8_t)strtol(chosen, NULL, 10) : UINT8_MAX;
  }
  if (start)
    memset(start, poison, bytes);
}
