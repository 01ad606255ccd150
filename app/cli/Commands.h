// The subcommands. Each prints its report and returns the exit code.
#pragma once

#include "app/cli/Arguments.h"

#include <array>
#include <string_view>

namespace stepwell {

Result<int> inspectCommand(const Arguments &arguments);
Result<int> runCommand(const Arguments &arguments);
Result<int> compileCommand(const Arguments &arguments);
Result<int> reproduceCommand(const Arguments &arguments);
Result<int> validateCommand(const Arguments &arguments);
Result<int> graphCommand(const Arguments &arguments);
Result<int> passesCommand(const Arguments &arguments);

struct Command {
  std::string_view name;
  std::string_view operand;
  std::string_view help;
  Result<int> (*run)(const Arguments &);
};

inline const auto &commands() {
  static constexpr std::array all{
      Command{"inspect", "MODEL", "List its signatures, inputs, outputs and ops", inspectCommand},
      Command{"run", "MODEL", "Run a pipeline and report steps and blockers", runCommand},
      Command{"compile", "MODEL", "Compile to a program in the folder given with -o",
              compileCommand},
      Command{"reproduce", "MODEL", "Write a reproducer to the file given with -o",
              reproduceCommand},
      Command{"validate", "MODEL", "Check the numbers, and find the step that makes them wrong",
              validateCommand},
      Command{"graph", "MODEL", "Write a step's graph to the file given with -o", graphCommand},
      Command{"passes", "[WORD]", "List or search the passes", passesCommand},
  };
  return all;
}

} // namespace stepwell
