// A job's tasks are cut into units, and each thread gets the same run of them in every job, so its
// data stays in its cache. A thread takes halves of its share from the front, and then halves of
// the others' from the back. A job ends when its units are done, whoever did them: so a thread that
// is asleep, or has no core, holds nobody up unless it is in the middle of a piece.
#include "resources/runtime/Pool.h"

#include "resources/runtime/Machine.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// Two cache lines, which x86 fetches in pairs.
enum { Apart = 128, UnitsPerThread = 32, MostThreads = 256, PausesPerLook = 64 };
/// Longer than the usual gap between kernels, as waking a thread can cost more than a kernel.
static const double spinMs = 0.3;

typedef struct {
  _Atomic uint32_t value;
  _Atomic uint32_t sleepers;
} Signal;

typedef struct {
  uint32_t first, end;
} Units;

typedef struct {
  _Alignas(Apart) _Atomic uint64_t left; ///< Units, packed.
  struct Pool *pool;
  pthread_t thread;
} Share;

typedef struct Pool {
  _Alignas(Apart) Signal jobs;
  /// The job. It stays as it is from before a unit can be taken until all are done.
  StepwellTask task;
  void *data;
  int64_t count;
  uint32_t units;
  _Atomic int threads;
  atomic_bool closing;
  _Alignas(Apart) Signal unitsToDo;
  _Alignas(Apart) atomic_bool busy;
  Share shares[]; ///< The first is the caller's.
} Pool;

/// Gives the signal's next value. With `polite`, any other thread that wants the core gets it.
static uint32_t awaitChange(Signal *signal, uint32_t seen, bool polite) {
  for (double limit = 0;;) {
    for (int i = 0; i < PausesPerLook; ++i) {
      uint32_t now = signal->value;
      if (now != seen)
        return now;
      __builtin_ia32_pause();
    }
    if (limit == 0) {
      limit = milliseconds() + spinMs;
    } else if (milliseconds() > limit) {
      ++signal->sleepers;
      syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
      --signal->sleepers;
    } else if (polite) {
      sched_yield();
    }
  }
}

static void wake(Signal *signal) {
  if (signal->sleepers > 0)
    syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static uint64_t pack(uint32_t first, uint32_t end) { return (uint64_t)end << 32 | first; }

/// Empty if the share is.
static Units takeHalf(Share *share, bool fromFront) {
  for (uint64_t left = share->left;;) {
    uint32_t first = (uint32_t)left;
    uint32_t end = left >> 32;
    if (first == end)
      return (Units){0, 0};
    uint32_t half = (end - first + 1) / 2;
    uint64_t rest = fromFront ? pack(first + half, end) : pack(first, end - half);
    if (atomic_compare_exchange_weak(&share->left, &left, rest))
      return fromFront ? (Units){first, first + half} : (Units){end - half, end};
  }
}

static int64_t firstTaskOf(const Pool *pool, uint32_t unit) {
  return pool->count / pool->units * unit + pool->count % pool->units * unit / pool->units;
}

static void work(Pool *pool, int own) {
  uint32_t done = 0;
  for (int threads = pool->threads, i = 0; i < threads; ++i) {
    Share *share = &pool->shares[(own + i) % threads];
    for (Units piece; (piece = takeHalf(share, i == 0)).end != 0; done += piece.end - piece.first)
      pool->task(pool->data, firstTaskOf(pool, piece.first), firstTaskOf(pool, piece.end));
  }
  if (done > 0 && (pool->unitsToDo.value -= done) == 0)
    wake(&pool->unitsToDo);
}

static void *serve(void *argument) {
  Share *share = argument;
  Pool *pool = share->pool;
  for (uint32_t job = 0;;) {
    job = awaitChange(&pool->jobs, job, true);
    if (pool->closing)
      return NULL;
    work(pool, (int)(share - pool->shares));
  }
}

void *stepwell_pool_create(int threads) {
  threads = threads > 0 ? threads : usableCpus();
  threads = threads < MostThreads ? threads : MostThreads;
  size_t bytes = sizeof(Pool) + threads * sizeof(Share);
  Pool *pool = aligned_alloc(Apart, bytes);
  if (!pool)
    return NULL;
  memset(pool, 0, bytes);
  // Signals are for the threads of the program that owns the pool.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (pool->threads = 1; pool->threads < threads; ++pool->threads) {
    Share *share = &pool->shares[pool->threads];
    share->pool = pool;
    if (pthread_create(&share->thread, NULL, serve, share) != 0)
      break;
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return pool;
}

void stepwell_pool_run(void *context, StepwellTask task, void *data, int64_t count) {
  Pool *pool = context;
  if (count <= 0)
    return;
  if (!pool || pool->threads == 1 || count == 1 || atomic_exchange(&pool->busy, true)) {
    task(data, 0, count);
    return;
  }
  uint32_t threads = pool->threads;
  uint32_t most = threads * UnitsPerThread;
  uint32_t units = count < most ? count : most;
  pool->task = task;
  pool->data = data;
  pool->count = count;
  pool->units = units;
  pool->unitsToDo.value = units;
  // Rounding up gives the odd unit to the caller, which starts first.
  for (uint32_t i = 0; i < threads; ++i)
    pool->shares[i].left =
        pack((units * i + threads - 1) / threads, (units * (i + 1) + threads - 1) / threads);
  ++pool->jobs.value;
  wake(&pool->jobs);
  work(pool, 0);
  // Yielding here could hand a whole time slice to another process, for a piece that is all but
  // done.
  for (uint32_t left = pool->unitsToDo.value; left != 0;)
    left = awaitChange(&pool->unitsToDo, left, false);
  pool->busy = false;
}

void stepwell_pool_destroy(void *context) {
  Pool *pool = context;
  if (!pool)
    return;
  pool->closing = true;
  ++pool->jobs.value;
  wake(&pool->jobs);
  for (int i = 1; i < pool->threads; ++i)
    pthread_join(pool->shares[i].thread, NULL);
  free(pool);
}
