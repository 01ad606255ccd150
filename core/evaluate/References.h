// Runs a model in the runtime that it was made for.
#pragma once

#include "core/evaluate/Ports.h"
#include "core/workspace/Workspace.h"

namespace stepwell {

struct RuntimeCall {
  /// The format whose runtime is to run the file.
  proto::Format format;
  const proto::ImportRequest &model;
  std::string signature;
  /// State that keeps its initial value is left out.
  const std::vector<proto::Array> &inputs;
  const std::vector<Port> &outputs;
  /// Empty for the environment's.
  std::string python;
  const Limits &limits;
};

struct Reference {
  /// "TensorFlow". Empty if no runtime is at hand, and then a note says why.
  std::string name;
  /// By output. A runtime may not show all of them.
  GivenArrays outputs;
  Notes notes;
};

/// A runtime that is at hand and refuses the model is an error.
Result<Reference> runInRuntime(const RuntimeCall &call, const Cancellation &cancel);

/// Runs the model's own file so. A format without a runtime gives no name and no note.
Result<Reference> runReference(const OpenModel &model, const std::vector<proto::Array> &inputs,
                               const std::vector<Port> &outputs, const std::string &python,
                               const Limits &limits, const Cancellation &cancel);

} // namespace stepwell
