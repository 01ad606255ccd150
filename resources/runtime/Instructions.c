// Checks that this CPU can run the model's code.
#include "resources/runtime/Instructions.h"

#include "resources/runtime/Report.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define FEATURE(name) {"," name ",", __builtin_cpu_supports(name)}

void requireInstructions(const char *features) {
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
  Text lacking = {""};
  size_t end = 0;
  for (size_t i = 0; i < sizeof known / sizeof *known; ++i)
    if (!known[i].present && strstr(features, known[i].name))
      end += snprintf(lacking.text + end, sizeof lacking.text - end, " %s", known[i].name + 1);
  if (end > 0)
    fail(ExitFailed,
         "this CPU lacks instructions that the program was compiled for:%.*s; compile it again on "
         "this machine, or with --cpu x86-64 for any",
         (int)end - 1, lacking.text);
}
