// The C header of a bundle or a shared library.
#include "core/engine/upstream/emit/Header.h"

#include "core/engine/upstream/emit/CpuGuard.h"
#include "core/engine/upstream/emit/Description.h"
#include "core/engine/upstream/emit/Names.h"
#include "pipelines/passes/bundle/BundlePlan.h"

#include <format>

namespace stepwell {
namespace {

// Whichever header comes first defines these, so they serve both APIs. The guard is Glow's.
constexpr std::string_view commonPart = R"(#ifndef _GLOW_BUNDLE_COMMON_DEFS
#define _GLOW_BUNDLE_COMMON_DEFS
#define GLOW_SUCCESS 0
#define GLOW_MEM_ALIGN(size) __attribute__((aligned(size)))
#define GLOW_GET_ADDR(base, offset) ((uint8_t *)(base) + (offset))

typedef struct SymbolTableEntry {
  const char *name;
  uint64_t offset; // In bytes.
  uint64_t size;   // In elements.
  char kind;       // 1 in mutableWeight, 0 in constantWeight.
} SymbolTableEntry;

typedef struct BundleConfig {
  uint64_t constantWeightVarsMemSize;
  uint64_t mutableWeightVarsMemSize;
  uint64_t activationsMemSize;
  uint64_t alignment;
  uint64_t numSymbols;
  const SymbolTableEntry *symbolTable;
} BundleConfig;
#endif

#ifndef STEPWELL_THREAD_DEFS
#define STEPWELL_THREAD_DEFS
// A parallel-for function calls task(data, first, end) on disjoint ranges that cover [0, count), on
// any threads, and returns when all have returned.
typedef void (*StepwellTask)(void *data, int64_t first, int64_t end);
typedef void (*StepwellParallelFor)(void *context, StepwellTask task, void *data, int64_t count);

// Only a shared library has these: a parallel-for function, and the pool that is its context.
// `threads` includes the caller's; 0 means one for each CPU.
void *stepwell_pool_create(int threads);
void stepwell_pool_run(void *pool, StepwellTask task, void *data, int64_t count);
void stepwell_pool_destroy(void *pool);
#endif
)";

std::string staticApi(const BundlePlan &plan, const std::string &entry) {
  std::string text;
  auto define = [&](std::string_view name, int64_t value, std::string_view note = {}) {
    text += std::format("#define {}_{} {}{}\n", llvm::StringRef(entry).upper(), name, value, note);
  };
  text += "// The regions, in bytes.\n";
  define("CONSTANT_MEM_SIZE", plan.constantSize);
  define("MUTABLE_MEM_SIZE", plan.mutableSize);
  define("ACTIVATIONS_MEM_SIZE", plan.activationsSize);
  define("MEM_ALIGN", bundleAlignment);
  text += "\n// Where the inputs and outputs start in mutableWeight, in bytes.\n";
  for (const BundleSymbol &symbol : symbolsOf(plan, entry))
    define(symbol.name, symbol.offset, symbol.isMutable ? "" : " // In constantWeight.");
  return text;
}

} // namespace

std::string headerFor(const BundlePlan &plan, const std::string &entry,
                      const llvm::TargetMachine &machine, bool dynamicApi) {
  return std::format(
      R"(// Written by Stepwell.
//
{1}#ifndef STEPWELL_BUNDLE_{0}_H
#define STEPWELL_BUNDLE_{0}_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

{2}
{3}
// Returns GLOW_SUCCESS, or 1 if a check inside the model fails.
int {0}(uint8_t *constantWeight, uint8_t *mutableWeight, uint8_t *activations);

// The same, on the threads of `parallelFor`, which gets `context` first. Without one, on this thread.
int {0}_parallel(uint8_t *constantWeight, uint8_t *mutableWeight, uint8_t *activations,
    StepwellParallelFor parallelFor, void *context);

// Only a shared library has this: the features that it needs and this CPU lacks, as "avx2, fma".
// Unless that is empty, the two functions above compute nothing and return {4}.
const char *{0}_missing_features(void);

#ifdef __cplusplus
}}
#endif
#endif
)",
      entry, describeInComments(plan, entry, entry + ".weights.bin", machine, "//"), commonPart,
      dynamicApi ? std::format("extern BundleConfig {}_config;\n", entry) : staticApi(plan, entry),
      missingFeaturesResult);
}

} // namespace stepwell
