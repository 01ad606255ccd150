// What the running machine offers.
#include "resources/runtime/Machine.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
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

#define FEATURE(name) {"," name ",", __builtin_cpu_supports(name)}

FeatureNames missingFeatures(const char *features) {
  // This may run before the constructor that would call it.
  __builtin_cpu_init();
  // Those that LLVM can use for arithmetic. A CPU may lack the others, such as for cryptography.
  const struct {
    const char *name;
    bool present;
  } known[] = {FEATURE("sse3"),       FEATURE("ssse3"),        FEATURE("sse4.1"),
               FEATURE("sse4.2"),     FEATURE("sse4a"),        FEATURE("popcnt"),
               FEATURE("lzcnt"),      FEATURE("bmi"),          FEATURE("bmi2"),
               FEATURE("tbm"),        FEATURE("movbe"),        FEATURE("avx"),
               FEATURE("avx2"),       FEATURE("fma"),          FEATURE("fma4"),
               FEATURE("xop"),        FEATURE("f16c"),         FEATURE("gfni"),
               FEATURE("avxvnni"),    FEATURE("avxvnniint8"),  FEATURE("avxvnniint16"),
               FEATURE("avxifma"),    FEATURE("avxneconvert"), FEATURE("avx512f"),
               FEATURE("avx512vl"),   FEATURE("avx512bw"),     FEATURE("avx512dq"),
               FEATURE("avx512cd"),   FEATURE("avx512vnni"),   FEATURE("avx512bf16"),
               FEATURE("avx512fp16"), FEATURE("avx512vbmi"),   FEATURE("avx512vbmi2"),
               FEATURE("avx512ifma"), FEATURE("avx512bitalg"), FEATURE("avx512vpopcntdq")};
  FeatureNames missing = {""};
  size_t end = 0;
  for (size_t i = 0; i < sizeof known / sizeof *known; ++i)
    if (!known[i].present && strstr(features, known[i].name))
      end += snprintf(missing.text + end, sizeof missing.text - end, "%s%.*s", end ? ", " : "",
                      (int)strlen(known[i].name) - 2, known[i].name + 1);
  return missing;
}
