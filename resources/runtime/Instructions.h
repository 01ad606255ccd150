// Checks that this CPU can run the model's code.
#pragma once

/// `features` are LLVM's names, each between commas. Exits with a message if the CPU, or the
/// operating system, lacks one.
void requireInstructions(const char *features);
