// The runtime's .npy reader, made to return where it would exit, and to leak nothing when it does.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf exited;
static FILE *opened;
static void *blocks[8];
static int blockCount;

static int allocateNoted(void **block, size_t alignment, size_t size) {
  int fault = posix_memalign(block, alignment, size);
  blocks[blockCount++] = *block;
  return fault;
}

#define exit(code) longjmp(exited, code)
#define fopen(path, mode) (opened = fopen(path, mode))
#define fclose(file) fflush(file)
#define posix_memalign allocateNoted
#define free(block) (void)(block)
#include "resources/runtime/Npy.c"
#include "resources/runtime/Output.c"
#include "resources/runtime/Report.c"
#undef fclose
#undef free

void readAsProgramDoes(const char *path) {
  static const int64_t shape[] = {2, 3};
  static const Port ports[] = {{.name = "x", .type = "f4", .rank = 2, .shape = shape, .bytes = 24},
                               {.name = "x", .type = "c8", .rank = 1, .shape = shape, .bytes = 16},
                               {.name = "x", .type = "b1", .rank = 0, .shape = shape, .bytes = 1}};
  for (size_t i = 0; i < sizeof ports / sizeof *ports; ++i) {
    uint8_t *data = malloc(ports[i].bytes);
    if (setjmp(exited) == 0)
      readNpy(path, &ports[i], data);
    fclose(opened);
    free(data);
    while (blockCount > 0)
      free(blocks[--blockCount]);
  }
}
