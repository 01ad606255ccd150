// A pool of threads that run a kernel's tasks. A shared library exports these functions, and its
// header declares them again (core/engine/upstream/emit/Header.cpp).
#pragma once

#include <stdint.h>

#pragma GCC visibility push(default)

typedef void (*StepwellTask)(void *data, int64_t first, int64_t end);
typedef void (*StepwellParallelFor)(void *context, StepwellTask task, void *data, int64_t count);

/// `threads` includes the caller's; 0 means one for each CPU that the process may use. The pool has
/// fewer if the system starts no more. Null if there is no memory.
void *stepwell_pool_create(int threads);

/// A StepwellParallelFor, with a pool as its context. If that is null or at work for another
/// caller, the calling thread runs all tasks.
void stepwell_pool_run(void *context, StepwellTask task, void *data, int64_t count);

/// Takes null.
void stepwell_pool_destroy(void *context);

#pragma GCC visibility pop
