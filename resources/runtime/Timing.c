// Times runs of the model, and in a program compiled with --profile, its layers.
#include "resources/runtime/Timing.h"

#include "resources/runtime/Machine.h"
#include "resources/runtime/Output.h"
#include "resources/runtime/Program.h"
#include "resources/runtime/Report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Program *const program = &stepwell_program;

static struct {
  long runs, run;
  double *totals;  ///< By run.
  double *byLayer; ///< By layer, and within it by run.
  int64_t layer;
  double runStart, layerStart;
} timing;

typedef struct {
  double ms; ///< First, so that layers sort as times do.
  const char *name;
} LayerTime;

void expectRuns(long runs) {
  free(timing.totals);
  timing.totals = allocate(runs * (1 + program->layerCount) * sizeof(double));
  timing.byLayer = timing.totals + runs;
  timing.runs = runs;
  timing.run = 0;
}

void startRun(void) {
  timing.layer = -1;
  timing.runStart = milliseconds();
}

void stepwell_enter_layer(int64_t layer) {
  if (layer == timing.layer)
    return;
  double now = milliseconds();
  if (timing.layer >= 0)
    timing.byLayer[timing.layer * timing.runs + timing.run] += now - timing.layerStart;
  timing.layer = layer;
  timing.layerStart = now;
}

void endRun(void) {
  stepwell_enter_layer(-1);
  timing.totals[timing.run++] = milliseconds() - timing.runStart;
}

static int longestFirst(const void *first, const void *second) {
  double a = *(const double *)first;
  double b = *(const double *)second;
  return (a < b) - (a > b);
}

/// Leaves the times sorted.
static double median(double *times) {
  qsort(times, timing.runs, sizeof *times, longestFirst);
  return (times[(timing.runs - 1) / 2] + times[timing.runs / 2]) / 2;
}

void printLatency(void) {
  double middle = median(timing.totals);
  printf("median %.3f ms, min %.3f ms, max %.3f ms, %ld runs\n", middle,
         timing.totals[timing.runs - 1], timing.totals[0], timing.runs);
}

static bool writeLayers(FILE *file, const void *data) {
  const LayerTime *layers = data;
  fputs("layer\tms\n", file);
  for (int64_t i = 0; i < program->layerCount; ++i)
    fprintf(file, "%s\t%.6f\n", layers[i].name, layers[i].ms);
  return !ferror(file);
}

void reportLayers(const char *path) {
  LayerTime *layers = allocate(program->layerCount * sizeof *layers);
  double sum = 0;
  for (int64_t i = 0; i < program->layerCount; ++i) {
    layers[i] = (LayerTime){median(timing.byLayer + i * timing.runs), program->layers[i]};
    sum += layers[i].ms;
  }
  if (path)
    writeWhole(path, writeLayers, layers);
  qsort(layers, program->layerCount, sizeof *layers, longestFirst);
  printf("%10s %6s  %s\n", "ms", "share", "layer");
  for (int64_t i = 0; i < program->layerCount; ++i)
    printf("%10.3f %5.1f%%  %s\n", layers[i].ms, sum > 0 ? 100 * layers[i].ms / sum : 0,
           nameText(layers[i].name).text);
  free(layers);
}
