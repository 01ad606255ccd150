// What the running machine offers.
#pragma once

/// By the process's affinity, and the CPU quota of its container.
int usableCpus(void);

/// A steady clock.
double milliseconds(void);
