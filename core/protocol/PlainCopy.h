// Tells an engine from where to read one of a model's files.
#pragma once

#include "core/protocol/Model.pb.h"

namespace stepwell {

/// The plain copy of the file at `path` if there is one, and else that file.
inline std::string pathToRead(const proto::ModelFile &model, const std::string &path) {
  const auto copy = model.plain_copies().find(path);
  return copy == model.plain_copies().end() ? path : copy->second;
}

} // namespace stepwell
