// What the user can choose about a validation.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stepwell {

struct ValidateOptions {
  /// The inputs and the expected outputs, each as FILE or NAME=FILE.
  std::vector<std::string> data, expected;
  /// The model from which the open file was converted. It is the reference, if it is given.
  std::string against;
  uint32_t seed = 0;
  /// Of random floats.
  double least = -1, most = 1;
  /// What is left out follows from the output's type.
  std::optional<double> relativeTolerance, absoluteTolerance;
  /// For the runtimes that a Python has. Empty for the environment's.
  std::string python;

  bool operator==(const ValidateOptions &) const = default;
};

} // namespace stepwell
