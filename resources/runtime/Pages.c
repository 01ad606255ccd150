// Memory in huge pages, where Linux has them.
#include "resources/runtime/Pages.h"

#include "resources/runtime/Report.h"

#include <sys/mman.h>

enum { HugePage = 2 << 20 };

static size_t roundedUp(size_t number, size_t step) { return (number + step - 1) / step * step; }

uint8_t *allocateRegion(size_t bytes) {
  size_t whole = roundedUp(bytes, HugePage);
  uint8_t *mapped =
      mmap(NULL, whole + HugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    fail(ExitFailed, "out of memory: %zu bytes are needed", bytes);
  uint8_t *region = mapped + (roundedUp((uintptr_t)mapped, HugePage) - (uintptr_t)mapped);
  if (bytes > HugePage / 4)
    madvise(region, whole, MADV_HUGEPAGE);
  return region;
}
