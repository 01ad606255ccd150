// The operator sets that a model and its functions import.
#pragma once

#include "onnx/onnx_pb.h"

namespace stepwell {

/// The standard domain has two names.
inline bool isStandardDomain(const std::string &domain) {
  return domain.empty() || domain == "ai.onnx";
}

/// Leaves each list with one import of a domain: the highest, as the specification says. The model
/// also gets the domains that only its functions import. A function gets the model's version of a
/// domain wherever that changes none of its operators, so that it needs no conversion.
void unifyOpsets(onnx::ModelProto &model);

} // namespace stepwell
