// What the running machine offers.
#include "resources/runtime/Machine.h"

#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int usableCpus(void) {
  cpu_set_t allowed;
  long cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                  : sysconf(_SC_NPROCESSORS_ONLN);
  FILE *limit = fopen("/sys/fs/cgroup/cpu.max", "re");
  if (limit) {
    long quota = 0;
    long period = 0;
    if (fscanf(limit, "%ld %ld", &quota, &period) == 2 && period > 0 && quota < cpus * period)
      cpus = (quota + period - 1) / period;
    fclose(limit);
  }
  return cpus > 1 ? (int)cpus : 1;
}

double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
