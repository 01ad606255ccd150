// Memory in huge pages, where Linux has them. Kernels that stream through megabytes then wait less
// for the translation of addresses. It is never freed.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// Aligned to 64 bytes and filled with zeros. Exits if there is no memory.
uint8_t *allocateRegion(size_t bytes);
