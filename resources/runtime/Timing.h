// Times runs of the model, and in a program compiled with --profile, its layers.
#pragma once

#include <stdint.h>

/// Forgets all runs, and makes room for so many.
void expectRuns(long runs);
void startRun(void);
void endRun(void);

/// The model calls this as it turns to a layer, which is charged until the next call.
void stepwell_enter_layer(int64_t layer);

void printLatency(void);
/// Prints each layer's median time, and writes them to the file if one is named.
void reportLayers(const char *path);
