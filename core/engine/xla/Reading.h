// Reads HLO from text and from protobuf, with XLA's own parser.
#pragma once

#include "core/base/Result.h"
#include "core/engine/xla/Module.h"
#include "core/protocol/Model.pb.h"

namespace stepwell::hlo {

/// `name` stands for the text in messages.
Result<Module> parseText(std::string_view text, const std::string &name);
/// A serialized HloModuleProto, HloProto or HloSnapshot.
Result<Module> parseProto(const std::string &bytes, const std::string &name);
Result<Module> readModel(const proto::ModelFile &file);

/// The signature, the ops, and what the file left out.
proto::ModelInfo describe(const Module &module);

} // namespace stepwell::hlo
