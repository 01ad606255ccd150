// Matches the inputs and the outputs of one step with those of another.
#pragma once

#include "core/evaluate/Ports.h"

#include <functional>

namespace stepwell {

struct BoundInputs {
  /// By the position of the port. State at the end that keeps its initial value is left out.
  std::vector<proto::Array> arrays;
  /// The ports for which there is no input: results that have become arguments. Each of their bytes
  /// is the poison.
  std::vector<std::string> spare;
};

/// By name where the model has names, and else by position. The error says what does not fit.
Result<BoundInputs> bindInputs(const Ports &ports, const std::vector<Port> &given, uint8_t poison);

using Agrees = std::function<bool(const proto::Array &got, const proto::Array &wanted)>;

/// For each wanted output, the one of a step that stands for it, under the wanted name. State and
/// arguments may lack one. Where results have moved and nothing names them, one that agrees is
/// taken.
Result<std::vector<std::optional<proto::Array>>>
matchOutputs(const std::vector<Port> &got, const std::vector<Port> &wanted, const Agrees &agrees);

} // namespace stepwell
