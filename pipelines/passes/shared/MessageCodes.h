// Carries a MessageCode from a pass to the engine, in the metadata of a diagnostic.
#pragma once

#include "core/base/Codes.h"

#include "mlir/IR/Operation.h"

namespace stepwell {

inline mlir::InFlightDiagnostic withCode(mlir::InFlightDiagnostic diagnostic, MessageCode code) {
  diagnostic.getUnderlyingDiagnostic()->getMetadata().emplace_back(static_cast<unsigned>(code));
  return diagnostic;
}

inline MessageCode codeOf(mlir::Diagnostic &diagnostic) {
  for (const mlir::DiagnosticArgument &entry : diagnostic.getMetadata())
    if (entry.getKind() == mlir::DiagnosticArgument::DiagnosticArgumentKind::Unsigned)
      return static_cast<MessageCode>(entry.getAsUnsigned());
  return MessageCode::None;
}

/// Warns "OP is not lowered: REASON", which core/explain reports as the cause of that op.
inline void warnNotLowered(mlir::Operation *op, const llvm::Twine &reason,
                           MessageCode code = MessageCode::Declined) {
  withCode(mlir::emitWarning(op->getLoc()), code) << op->getName() << " is not lowered: " << reason;
}

} // namespace stepwell
