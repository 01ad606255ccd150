// Where a command's files and its report go.
#include "app/cli/Destinations.h"

#include "app/cli/Output.h"
#include "core/base/Descriptors.h"
#include "core/workspace/RunInputs.h"

#include <iostream>
#include <unistd.h>

namespace stepwell {

OutputFiles outputsFor(const Arguments &arguments) {
  InputFiles inputs = runInputs(arguments.model, arguments.plan.preset, arguments.environment);
  for (const std::string &source : arguments.pipedFrom)
    inputs.push_back({source, InputRole::Model});
  for (const std::string &word : arguments.validation.data)
    for (const std::string &path : {word, word.substr(word.find('=') + 1)})
      addIfFile(inputs, path, InputRole::Data);
  if (!arguments.workspace.empty())
    inputs.push_back({arguments.workspace, InputRole::Workspace});
  return OutputFiles(std::move(inputs));
}

Status commitOutputs(OutputFiles &outputs, proto::RunReport &report) {
  STEPWELL_CHECK(outputs.commit());
  for (const std::string &path : outputs.paths())
    if (descriptorNamedBy(path) != STDOUT_FILENO)
      report.add_files(path);
  return Done{};
}

std::ostream &reportStream(const Arguments &arguments) {
  // With `-o /dev/null >/dev/null`, the report is as unwanted as the file.
  std::error_code ignored;
  const bool taken = descriptorNamedBy(arguments.out) == STDOUT_FILENO ||
                     (isOpenAs(arguments.out, STDOUT_FILENO) &&
                      !std::filesystem::is_character_file(arguments.out, ignored));
  return taken ? std::cerr : std::cout;
}

void printWritten(const Arguments &arguments, const proto::RunReport &report) {
  std::ostream &stream = reportStream(arguments);
  if (arguments.json)
    return printJson(stream, report);
  printNotes(stream, report.notes());
  for (const std::string &file : report.files())
    stream << "Wrote " << file << '\n';
}

} // namespace stepwell
