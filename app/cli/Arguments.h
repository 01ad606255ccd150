// The command line's words, parsed.
#pragma once

#include "core/base/Result.h"
#include "core/export/ProgramOptions.h"
#include "core/protocol/Model.pb.h"
#include "core/validate/ValidateOptions.h"
#include "core/workspace/Planner.h"
#include "core/workspace/tool/Tools.h"

#include <string>
#include <vector>

namespace stepwell {

struct Command;

struct Arguments {
  const Command *command = nullptr; ///< Null for the window.
  std::string operand;              ///< The model, or the words to search for.
  /// As it was typed. The other names the copy of a model that comes through a descriptor.
  std::string typedOperand;
  /// Those descriptors, as paths.
  std::vector<std::string> pipedFrom;
  proto::ImportOptions import;
  PlanRequest plan;
  std::optional<size_t> from; ///< The step of a dump that the plan branches off.
  std::vector<Tool> tools;
  std::string out;
  ProgramOptions program;
  std::string screenshot;
  std::string format;
  std::string step;
  std::string keep;
  std::string runtime;
  ValidateOptions validation;
  bool profile = false;
  bool uint8AsInt8 = false;
  bool layers = false;
  bool reduce = false;
  bool withWeights = false;
  std::optional<double> fixSeconds;
  bool findRoute = false;
  bool bytecode = false;
  bool json = false;
  bool help = false;
  bool version = false;
};

Result<Arguments> parseArguments(const std::vector<std::string> &typed);

std::string usage();

} // namespace stepwell
