// Records the rewrite patterns that passes try. Compiled without access control, because the action
// keeps its pattern private.
#include "core/engine/common/PatternLog.h"

#include "mlir/Rewrite/PatternApplicator.h"

using namespace mlir;

namespace stepwell {

/// A pattern's name is its C++ type, which is mostly namespaces.
static std::string withoutNamespaces(StringRef type) {
  std::string name;
  for (; !type.empty(); type = type.drop_front()) {
    type.consume_front("(anonymous namespace)::") || type.consume_front("{anonymous}::");
    while (type.consume_front("::"))
      name.erase(name.find_last_of("<, ") + 1);
    name += type.take_front();
  }
  return name;
}

PatternLog::PatternLog(MLIRContext &context, const std::string &op) : context(context) {
  context.registerActionHandler(
      [this, op](function_ref<void()> work, const tracing::Action &action) {
        if (action.getTag() == ApplyPatternAction::tag) {
          const Pattern &pattern = static_cast<const ApplyPatternAction &>(action).pattern;
          if (std::optional<OperationName> root = pattern.getRootKind();
              root && root->getStringRef() == op)
            names.insert(withoutNamespaces(pattern.getDebugName()));
        }
        work();
      });
}

PatternLog::~PatternLog() { context.registerActionHandler(nullptr); }

} // namespace stepwell
