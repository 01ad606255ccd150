// Memory in huge pages, where Linux has them. Kernels that stream through megabytes then wait less
// for the translation of addresses. It is never freed.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// Aligned to 64 bytes and filled with zeros. Exits if there is no memory.
uint8_t *allocateRegion(size_t bytes);

/// A copy of read-only data of the program's file. The original leaves memory as the copy grows.
uint8_t *moveToRegion(uint8_t *data, size_t bytes);
