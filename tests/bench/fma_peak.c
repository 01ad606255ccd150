// Prints the GFLOP/s of one core on fused multiply-adds that never leave its registers.
#include <math.h>
#include <stdio.h>
#include <time.h>

#ifdef __AVX512F__
typedef float Vector __attribute__((vector_size(64)));
#else
typedef float Vector __attribute__((vector_size(32)));
#endif

enum { Chains = 12, Rounds = 2000000, Trials = 30 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(void) {
  volatile float seed = 0.5F;
  double best = INFINITY;
  for (int trial = 0; trial < Trials; ++trial) {
    const Vector factor = (Vector){0} + seed;
    Vector sums[Chains];
    for (int chain = 0; chain < Chains; ++chain)
      sums[chain] = factor + (float)chain;
    const double start = now();
    for (int round = 0; round < Rounds; ++round)
      for (int chain = 0; chain < Chains; ++chain)
        sums[chain] = sums[chain] * factor + factor;
    for (int chain = 0; chain < Chains; ++chain)
      for (size_t lane = 0; lane < sizeof(Vector) / sizeof(float); ++lane)
        seed += (sums[chain][lane] - sums[0][0]) * 1e-9F;
    best = fmin(best, now() - start);
  }
  const size_t lanes = sizeof(Vector) / sizeof(float);
  printf("%f\n", 2.0 * Chains * Rounds * (double)lanes / best * 1e-9);
}
