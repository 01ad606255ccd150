// How an exported program writes its files.
#pragma once

#include <stdbool.h>
#include <stdio.h>

/// Exits if the path leads to the same file as one of the inputs.
void refuseInputs(const char *path, const char *const *inputs, long count);

/// A regular file appears whole or not at all, and keeps its permissions. Through a link, that is
/// the file behind it. A pipe, a device or a standard stream is written into.
/// Exits if `fill` returns false, or on any other error.
void writeWhole(const char *path, bool (*fill)(FILE *, const void *), const void *content);

/// From now on, a signal that ends the program leaves no partial file. A closed pipe and a file
/// that grows too large become errors of the write.
void handleSignals(void);

/// Exits unless all that was printed has reached the standard output.
void finishStandardOutput(void);
