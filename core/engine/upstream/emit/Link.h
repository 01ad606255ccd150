// Links a model's object file into a program or a shared library, with lld as a library. The
// runtime, start files and C library stubs are in ../lib/stepwell, seen from the running program's
// folder. The result needs only the system's libc and libm.
#pragma once

#include "core/base/Result.h"

namespace stepwell {

Status linkProgram(const std::string &object, const std::string &program);
/// The library also exports the thread pool.
Status linkLibrary(const std::string &object, const std::string &library);

/// Whether a library of the link kit, such as "libc.so", has a symbol of this name.
Result<bool> kitDefines(const char *part, const std::string &symbol);

} // namespace stepwell
