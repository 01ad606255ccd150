// Makes the snapshot of an HLO module.
#pragma once

#include "core/engine/xla/Module.h"
#include "core/protocol/Snapshot.pb.h"

namespace stepwell::hlo {

/// "hlo.dot".
std::string opName(const xla::HloInstruction &instruction);
/// As MLIR spells it: "f32", "i1", "ui8".
std::string elementName(xla::PrimitiveType type);

/// The text is XLA's, except that a fused computation stands inside its fusion, as a region does in
/// MLIR. Types and references to computations in the op table are spelled as in MLIR.
proto::Snapshot snapshotOf(const Module &module);

} // namespace stepwell::hlo
