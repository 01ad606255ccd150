// The steps of a dump, as entries of a pipeline that are read instead of run.
#include "core/workspace/DumpEntries.h"

#include <charconv>

namespace stepwell {

constexpr std::string_view key = "stepwell-dump=";

PassSpec dumpEntry(size_t number, const std::string &name, const std::string &stage,
                   const std::string &why) {
  return {.name = name,
          .options = std::string(key) + std::to_string(number),
          .stage = stage,
          .why = why};
}

std::optional<size_t> dumpNumber(const PassSpec &entry) {
  if (!entry.options.starts_with(key))
    return std::nullopt;
  size_t number = 0;
  std::from_chars(entry.options.data() + key.size(), entry.options.data() + entry.options.size(),
                  number);
  return number;
}

size_t dumpedCount(const Pipeline &pipeline) {
  size_t count = 0;
  while (count < pipeline.size() && pipeline[count].enabled &&
         dumpNumber(pipeline[count]) == count + 1)
    ++count;
  return count;
}

} // namespace stepwell
