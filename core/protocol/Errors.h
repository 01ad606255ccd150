// Converts between an Error and the Diagnostic that carries it in a message or in a step.
#pragma once

#include "core/base/Result.h"
#include "core/protocol/Snapshot.pb.h"

namespace stepwell {

/// Keeps every field but the kind, which a response or a step's status holds.
proto::Diagnostic toDiagnostic(const Error &error);
Error toError(const proto::Diagnostic &diagnostic, Error::Kind kind = Error::Kind::BadInput);

} // namespace stepwell
