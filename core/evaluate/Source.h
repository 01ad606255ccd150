// The model from which the open file was converted, as its reference.
#pragma once

#include "core/evaluate/Attribution.h"

namespace stepwell {

class SourceModel {
public:
  /// Opens the model, and runs it on the inputs of `converted`, whose ports these are.
  static Result<std::unique_ptr<SourceModel>> run(const ValidateOptions &options,
                                                  const Evaluator &converted, const Ports &ports,
                                                  const std::vector<Port> &inputs);

  /// For a converted file that differs from the start.
  Finding diagnose(const Trials &trials);

  /// What ran it: "TensorFlow".
  std::string runtime;
  /// Under the names that the converted file has for them.
  std::vector<Port> outputs;
  Notes notes;

private:
  explicit SourceModel(const Environment &environment) : workspace(environment) {}
  Status open(const std::string &path, const Cancellation &cancel);
  Status evaluate(const std::string &python);

  Workspace workspace;
  std::optional<Evaluator> evaluator;
  std::vector<Port> ownInputs;
};

} // namespace stepwell
