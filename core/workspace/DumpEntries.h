// The steps of a dump, as entries of a pipeline that are read instead of run.
#pragma once

#include "core/workspace/PassSpec.h"

#include <optional>

namespace stepwell {

/// The entry for step `number` of the open dump, which it carries in place of options. It is valid
/// only as the pipeline's `number`th, after all those before it.
PassSpec dumpEntry(size_t number, const std::string &name, const std::string &stage,
                   const std::string &why);
/// Nothing for an entry that is not a dump's.
std::optional<size_t> dumpNumber(const PassSpec &entry);
inline bool isDumped(const PassSpec &entry) { return dumpNumber(entry).has_value(); }

/// How many steps of a dump the pipeline starts with, in their order and turned on.
size_t dumpedCount(const Pipeline &pipeline);

} // namespace stepwell
