// The function that MLIR's stock lowering calls for a copy between strided buffers.
#include <stdint.h>
#include <string.h>

typedef struct {
  char *allocated;
  char *aligned;
  int64_t offset;
  /// The sizes, and then the strides.
  int64_t extents[];
} Descriptor;

typedef struct {
  int64_t rank;
  const Descriptor *descriptor;
} UnrankedMemref;

/// The place of the element that has this index in row-major order.
static char *elementAt(const UnrankedMemref *buffer, int64_t index, int64_t elementBytes) {
  const Descriptor *descriptor = buffer->descriptor;
  int64_t offset = descriptor->offset;
  for (int64_t axis = buffer->rank - 1; axis >= 0; --axis) {
    offset += index % descriptor->extents[axis] * descriptor->extents[buffer->rank + axis];
    index /= descriptor->extents[axis];
  }
  return descriptor->aligned + (offset * elementBytes);
}

// NOLINTNEXTLINE(readability-identifier-naming): MLIR chose the name.
void memrefCopy(int64_t elementBytes, const UnrankedMemref *source, const UnrankedMemref *target) {
  int64_t count = 1;
  for (int64_t axis = 0; axis < source->rank; ++axis)
    count *= source->descriptor->extents[axis];
  for (int64_t i = 0; i < count; ++i)
    memcpy(elementAt(target, i, elementBytes), elementAt(source, i, elementBytes), elementBytes);
}
