// The command line of an exported program: .npy files in, one call of the bundle, .npy files out.
#include "resources/runtime/Instructions.h"
#include "resources/runtime/Machine.h"
#include "resources/runtime/Npy.h"
#include "resources/runtime/Output.h"
#include "resources/runtime/Pages.h"
#include "resources/runtime/Program.h"
#include "resources/runtime/Report.h"
#include "resources/runtime/Timing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const Program *const program = &stepwell_program;

typedef struct {
  const char **inputs;
  int64_t inputCount;
  const char *folder;
  long threads;
  long benchRuns;
} Options;

typedef struct {
  uint8_t *mutables;
  uint8_t *activations;
} Memory;

static void listPorts(FILE *out, const char *title, const Port *ports, int64_t count) {
  fprintf(out, "\n%s:%s\n", title, count ? "" : " none");
  for (int64_t i = 0; i < count; ++i)
    fprintf(out, "  %" PRId64 "  %s  %s %s%s\n", i, nameText(ports[i].name).text,
            typeText(ports[i].type).text, shapeText(ports[i].rank, ports[i].shape).text,
            ports[i].initial < 0 ? "" : "  (state, optional)");
}

static void printUsage(FILE *out, const char *command) {
  fprintf(out,
          "usage: %s IN0.npy IN1.npy ... -o OUTDIR [--threads N] [--bench RUNS]\n\n"
          "  -o OUTDIR     write the outputs as OUTDIR/0.npy, 1.npy, ...\n"
          "  --threads N   use at most N threads; the default is one for each CPU\n"
          "  --bench RUNS  then time RUNS more runs; -o is optional with this\n",
          command);
  listPorts(out, "Inputs", program->inputs, program->inputCount);
  listPorts(out, "Outputs", program->outputs, program->outputCount);
}

static const char *valueAfter(char **word) {
  if (!word[1] || !word[1][0])
    fail(ExitBadInput, "%s needs a value; see --help", word[0]);
  return word[1];
}

static long countAfter(char **word) {
  char *end = NULL;
  long count = strtol(valueAfter(word), &end, 10);
  if (*end || count < 1 || count > INT32_MAX)
    fail(ExitBadInput, "%s needs a whole number of 1 or more, not '%s'", word[0], word[1]);
  return count;
}

static Options parseOptions(int argc, char **argv) {
  Options options = {.inputs = (const char **)allocate(argc * sizeof *argv), .threads = INT32_MAX};
  for (char **word = argv + 1; *word; ++word) {
    if (strcmp(*word, "--help") == 0 || strcmp(*word, "-h") == 0) {
      printUsage(stdout, argv[0]);
      finishStandardOutput();
      exit(0);
    }
    if (strcmp(*word, "-o") == 0)
      options.folder = valueAfter(word++);
    else if (strcmp(*word, "--threads") == 0)
      options.threads = countAfter(word++);
    else if (strcmp(*word, "--bench") == 0)
      options.benchRuns = countAfter(word++);
    else if (**word == '-')
      fail(ExitBadInput, "unknown option %s; see --help", *word);
    else
      options.inputs[options.inputCount++] = *word;
  }

  int64_t given = options.inputCount;
  if (given > program->inputCount)
    fail(ExitBadInput,
         "too many inputs: %" PRId64 " given, but the model has %" PRId64 "; see --help", given,
         program->inputCount);
  for (int64_t i = given; i < program->inputCount; ++i) {
    const Port *missing = &program->inputs[i];
    if (missing->initial < 0)
      fail(ExitBadInput, "no file is given for input '%s', %s %s; see --help",
           nameText(missing->name).text, typeText(missing->type).text,
           shapeText(missing->rank, missing->shape).text);
  }
  if (!options.folder && !options.benchRuns)
    fail(ExitBadInput, "name a folder for the outputs with -o OUTDIR");
  return options;
}

static void readInputs(const Options *options, Memory memory) {
  for (int64_t i = 0; i < program->inputCount; ++i) {
    const Port *port = &program->inputs[i];
    if (i < options->inputCount)
      readNpy(options->inputs[i], port, memory.mutables + port->offset);
    else
      memcpy(memory.mutables + port->offset, program->constants + port->initial, port->bytes);
  }
}

static void makeFolder(const char *folder) {
  size_t length = strlen(folder);
  char *prefix = allocate(length + 1);
  for (size_t end = 1; end <= length; ++end) {
    prefix[end - 1] = folder[end - 1];
    if ((folder[end] == '/' || end == length) && mkdir(prefix, 0777) != 0 && errno != EEXIST)
      fail(ExitBadInput, "cannot create the folder %s: %s", prefix, strerror(errno));
  }
  free(prefix);
  struct stat status;
  if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
    fail(ExitBadInput, "%s is not a folder; name one with -o", folder);
}

/// The path of each output, and then that of the profile. Exits if one would replace an input.
static char **outputPaths(const Options *options) {
  char **paths = (char **)allocate((program->outputCount + 1) * sizeof *paths);
  size_t size = strlen(options->folder) + 32;
  for (int64_t i = 0; i < program->outputCount + (program->profiles ? 1 : 0); ++i) {
    paths[i] = allocate(size);
    if (i < program->outputCount)
      snprintf(paths[i], size, "%s/%" PRId64 ".npy", options->folder, i);
    else
      snprintf(paths[i], size, "%s/profile.tsv", options->folder);
    refuseInputs(paths[i], options->inputs, options->inputCount);
  }
  return paths;
}

static void runModel(long runs, Memory memory, void *pool) {
  expectRuns(runs);
  for (long run = 0; run < runs; ++run) {
    startRun();
    int status = program->entry(program->constants, memory.mutables, memory.activations,
                                pool ? stepwell_pool_run : NULL, pool);
    endRun();
    if (status != 0)
      fail(ExitFailed, "the model failed with status %d", status);
  }
}

/// Null if one thread does all the work. More threads than CPUs would only take turns.
static void *startThreads(long most) {
  int cpus = usableCpus();
  int threads = most < cpus ? (int)most : cpus;
  return program->usesThreads && threads > 1 ? stepwell_pool_create(threads) : NULL;
}

int main(int argc, char **argv) {
  handleSignals();
  Options options = parseOptions(argc, argv);
  requireInstructions(program->features);
  Memory memory = {allocateRegion(program->mutableSize), allocateRegion(program->activationsSize)};
  readInputs(&options, memory);
  if (options.folder)
    makeFolder(options.folder);
  char **paths = options.folder ? outputPaths(&options) : NULL;
  void *pool = startThreads(options.threads);
  runModel(1, memory, pool);
  for (int64_t i = 0; paths && i < program->outputCount; ++i)
    writeNpy(paths[i], &program->outputs[i], memory.mutables + program->outputs[i].offset);
  if (options.benchRuns) {
    runModel(options.benchRuns, memory, pool);
    printLatency();
  }
  if (program->profiles)
    reportLayers(paths ? paths[program->outputCount] : NULL);
  finishStandardOutput();
  stepwell_pool_destroy(pool);
  for (int64_t i = 0; paths && i <= program->outputCount; ++i)
    free(paths[i]);
  free((void *)paths);
  free((void *)options.inputs);
  return 0;
}
