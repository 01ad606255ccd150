// Tells which passes can reach outside the module.
#include "core/workspace/SideEffects.h"

#include "core/base/Text.h"
#include "core/workspace/DumpEntries.h"
#include "core/workspace/IrEdit.h"

#include <array>

namespace stepwell {
namespace {

/// These match the names of passes and of options alike. A named pipeline that holds such a pass
/// is listed too, as it is not expanded within an option.
constexpr std::array outwardWords{
    "*file*",       "*path*",      "*-dir",       "*_dir",
    "*directory*",  "*dump*",      "*print*",     "view-*",
    "snapshot-*",   "*asset*",     "transform-*", "*-attach-target",
    "gpu-module-*", "gpu-lower-*", "sparsifier",  "tf-to-tfl-pipeline"};

} // namespace

bool mayTouchFiles(const PassSpec &pass) {
  if (isEdit(pass) || isDumped(pass))
    return false;
  // Every word counts wherever it stands, since options can hold whole pipelines.
  std::string text = lowered(toText(pass));
  replaceAll(text, "profile", " ");
  for (char &letter : text)
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '-' && letter != '_')
      letter = ' ';
  return std::ranges::any_of(
      split(text, ' '), [](const std::string &word) { return matchesAny(outwardWords, word); });
}

} // namespace stepwell
