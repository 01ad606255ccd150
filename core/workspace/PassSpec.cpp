// One entry of a pipeline, as text.
#include "core/workspace/PassSpec.h"

#include "core/base/Text.h"
#include "core/workspace/IrEdit.h"

namespace stepwell {

std::string toText(const PassSpec &pass) {
  std::string text;
  for (const std::string &op : pass.nesting)
    text += op + "(";
  text += pass.name;
  if (!pass.options.empty() && !isEdit(pass))
    text += "{" + pass.options + "}";
  return text.append(pass.nesting.size(), ')');
}

std::string toText(const Pipeline &pipeline) {
  std::vector<std::string> passes;
  for (const PassSpec &pass : pipeline)
    if (pass.enabled)
      passes.push_back(toText(pass));
  return join(passes, ",");
}

} // namespace stepwell
