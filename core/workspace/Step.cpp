// The result of one step, in words.
#include "core/workspace/Step.h"

namespace stepwell {

std::string firstError(const Step &step) {
  for (const proto::Diagnostic &diagnostic : step.diagnostics)
    if (diagnostic.severity() == proto::Diagnostic::ERROR)
      return diagnostic.message().substr(0, diagnostic.message().find('\n'));
  return {};
}

std::string_view toText(StepStatus status) {
  switch (status) {
  case StepStatus::Changed:
    return "changed";
  case StepStatus::Unchanged:
    return "unchanged";
  case StepStatus::Failed:
    return "failed";
  case StepStatus::Crashed:
    break;
  }
  return "crashed";
}

} // namespace stepwell
