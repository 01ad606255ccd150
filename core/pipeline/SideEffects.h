// Tells which passes can reach outside the module.
#pragma once

#include "core/pipeline/Entry.h"

namespace stepwell {

/// Whether the entry's pass, or one that its options name, may read or write a file or start a
/// program. It errs on the side of yes.
bool mayTouchFiles(const Entry &entry);

} // namespace stepwell
