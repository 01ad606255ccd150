// Tells which passes can reach outside the module.
#include "core/pipeline/SideEffects.h"

#include "core/base/Text.h"
#include "core/pipeline/Presets.h"

namespace stepwell {

bool mayTouchFiles(const Entry &entry) {
  if (!entry.pass())
    return false;
  // Every word counts wherever it stands, since options can hold whole pipelines.
  std::string text = lowered(toText(entry));
  // These only look like such words. XLA's printer writes to its log.
  for (const char *harmless : {"profile", "xla.indexed-array-analysis-printer-pass"})
    replaceAll(text, harmless, " ");
  for (char &letter : text)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-' && letter != '_')
      letter = ' ';
  return std::ranges::any_of(split(text, ' '), [](const std::string &word) {
    return hasRole(word, proto::Role::TOUCHES_FILES);
  });
}

} // namespace stepwell
