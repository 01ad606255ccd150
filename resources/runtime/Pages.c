// Memory in huge pages, where Linux has them.
#include "resources/runtime/Pages.h"

#include "resources/runtime/Report.h"

#include <string.h>
#include <sys/mman.h>

enum { Page = 4096, HugePage = 2 << 20 };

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

uint8_t *moveToRegion(uint8_t *data, size_t bytes) {
  uint8_t *region = allocateRegion(bytes);
  size_t firstPage = roundedUp((uintptr_t)data, Page) - (uintptr_t)data;
  for (size_t done = 0; done < bytes;) {
    size_t step = bytes - done < HugePage ? bytes - done : HugePage;
    memcpy(region + done, data + done, step);
    done += step;
    // From the start each time, as a read also maps the pages around it.
    if (done > firstPage)
      madvise(data + firstPage, (done - firstPage) / Page * Page, MADV_DONTNEED);
  }
  return region;
}
