// Converts between an Error and the Diagnostic that carries it in a message or in a step.
#include "core/protocol/Errors.h"

namespace stepwell {

proto::Diagnostic toDiagnostic(const Error &error) {
  proto::Diagnostic diagnostic;
  diagnostic.set_severity(proto::Diagnostic::ERROR);
  diagnostic.set_message(error.message);
  diagnostic.set_code(static_cast<uint32_t>(error.code));
  diagnostic.mutable_location()->set_file(error.location.file);
  diagnostic.mutable_location()->set_line(error.location.line);
  diagnostic.mutable_location()->set_column(error.location.column);
  for (const Remedy &remedy : error.remedies) {
    proto::Diagnostic::Remedy &row = *diagnostic.add_remedies();
    row.set_action(remedy.action);
    row.set_setting(static_cast<uint32_t>(remedy.setting));
    row.set_value(remedy.value);
  }
  return diagnostic;
}

Error toError(const proto::Diagnostic &diagnostic, Error::Kind kind) {
  const proto::Diagnostic::FileLocation &location = diagnostic.location();
  Error error{.message = diagnostic.message(),
              .kind = kind,
              .code = static_cast<MessageCode>(diagnostic.code()),
              .location = {location.file(), location.line(), location.column()}};
  for (const proto::Diagnostic::Remedy &row : diagnostic.remedies())
    error.remedies.push_back({row.action(), static_cast<Setting>(row.setting()), row.value()});
  return error;
}

} // namespace stepwell
