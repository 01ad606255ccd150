// A module that passes work on. It stays marked for lineage until one of them touches it.
#pragma once

#include "core/engine/common/Lineage.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace stepwell {

struct WorkingModule {
  WorkingModule(uint64_t source, mlir::OwningOpRef<mlir::ModuleOp> owned, MarkPool &marks);

  /// Whether anything that a later pass could see differs from when the module was marked. That
  /// includes locations and the order of uses, so a touched module may still print the same.
  bool isTouched() const;

  uint64_t source; ///< The id of the kept module that this is, or is a copy of.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Lineage lineage;

private:
  uint64_t fingerprint;
};

} // namespace stepwell
