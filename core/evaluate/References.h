// Runs a model in the runtime that it was made for.
#pragma once

#include "core/evaluate/Ports.h"
#include "core/workspace/Workspace.h"

#include <filesystem>

namespace stepwell {

struct ReferenceRequest {
  const OpenModel &model;
  const Limits &limits;
  /// State that keeps its initial value is left out.
  const std::vector<proto::Array> &inputs;
  const std::vector<Port> &outputs;
  /// Empty for the environment's.
  std::string python;
  /// Holds the inputs as in0.npy, in1.npy and so on.
  std::filesystem::path folder;
};

struct Reference {
  /// "TensorFlow". Empty if no runtime is at hand, and then a note says why.
  std::string name;
  /// By output. A runtime may not show all of them.
  GivenArrays outputs;
  Notes notes;
};

/// A runtime that is at hand and refuses the model is an error.
Result<Reference> runReference(const ReferenceRequest &request, const Cancellation &cancel);

} // namespace stepwell
