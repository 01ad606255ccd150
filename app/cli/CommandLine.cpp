// Parses the command line's words.
#include "app/cli/CommandLine.h"

#include "app/cli/Commands.h"
#include "app/cli/GlowFlags.h"
#include "app/cli/Options.h"
#include "core/base/Text.h"

#include <filesystem>
#include <format>

namespace stepwell {
namespace {

Result<const Option *> findOption(const std::string &name, const Command *command) {
  auto option = std::ranges::find(options(), name == "-h" ? "--help" : name, &Option::name);
  if (option == options().end()) {
    std::vector<std::string> names;
    names.reserve(options().size());
    for (const Option &known : options())
      names.emplace_back(known.name);
    return Error{std::format("There is no option {}. Did you mean {}? Passes go inside "
                             "--pipeline \"...\".",
                             name, nearestFirst(name, names).front())};
  }
  std::string_view used = command ? command->name : "window";
  std::vector<std::string> takers = split(option->commands, ' ');
  if (!option->commands.empty() && std::ranges::count(takers, used) == 0)
    return Error{std::format("{} does not go with {}. It is for: {}.", name,
                             command ? used : "the window", join(takers, ", "))};
  return &*option;
}

Status takeOperands(const std::vector<std::string> &operands, Arguments &arguments) {
  const Command *command = arguments.command;
  bool takesWords = command && command->operand != "MODEL";
  std::error_code ignored;
  if (!command && !operands.empty() && !std::filesystem::exists(operands[0], ignored) &&
      operands[0] != "-" && operands[0].find_first_of("./") == std::string::npos) {
    std::vector<std::string> names;
    for (const Command &known : commands())
      names.emplace_back(known.name);
    return Error{std::format("'{}' is neither a file nor a command. The commands: {}.", operands[0],
                             join(nearestFirst(operands[0], names), ", "))};
  }
  if (operands.size() == 2 && !takesWords &&
      (operands[1] == "-" || std::filesystem::exists(operands[1], ignored))) {
    arguments.operand = {operands[0], operands[1]};
    return Done{};
  }
  if (operands.size() > 1 && !takesWords)
    return Error{std::format("Give one model, not '{}' and '{}'. Put quotes around a name or a "
                             "pipeline with spaces in it.",
                             operands[0], operands[1])};
  if (command && !takesWords && operands.empty())
    return Error{std::format("Name a model: stepwell {} MODEL.", command->name)};
  (takesWords ? arguments.words : arguments.operand.path) = join(operands, " ");
  return Done{};
}

} // namespace

Result<Arguments> parseArguments(const std::vector<std::string> &typed) {
  Arguments arguments;
  if (const char *limits = std::getenv("STEPWELL_LIMITS"))
    if (const Status set = arguments.environment.limits.set(limits); !set)
      return Error{"In STEPWELL_LIMITS: " + set.error().message};
  const bool compiles = !typed.empty() && typed.front() == "compile";
  STEPWELL_TRY(words, compiles ? translateGlowFlags(typed) : typed);
  for (const Command &command : commands())
    if (!words.empty() && words.front() == command.name)
      arguments.command = &command;

  std::vector<std::string> operands;
  for (size_t i = arguments.command ? 1 : 0; i < words.size(); ++i) {
    const std::string &word = words[i];
    if (word == "-" || !word.starts_with('-')) {
      operands.push_back(word);
      continue;
    }
    size_t equals = word.find('=');
    STEPWELL_TRY(option, findOption(word.substr(0, equals), arguments.command));
    std::string value;
    if (equals != std::string::npos) {
      if (option->value.empty())
        return Error{std::format("{} takes no value.", option->name)};
      value = word.substr(equals + 1);
    } else if (!option->value.empty()) {
      if (++i == words.size())
        return Error{std::format("{0} needs a value: {0} {1}.", option->name, option->value)};
      value = words[i];
    }
    STEPWELL_CHECK(option->apply(arguments, value));
  }
  if (!arguments.help && !arguments.version)
    STEPWELL_CHECK(takeOperands(operands, arguments));
  arguments.model = arguments.operand;
  return arguments;
}

std::string usage() {
  std::string text = "Stepwell steps an ML model through MLIR passes.\n\n";
  auto row = [&](const std::string &left, std::string_view right) {
    text += std::format("  {:<30}{}\n", left, right);
  };
  row("stepwell [MODEL]", "Open the window, also on a saved workspace");
  row("stepwell BEFORE AFTER", "Compare two files of MLIR or HLO; the commands take them too");
  for (const Command &command : commands())
    row(std::format("stepwell {} {}", command.name, command.operand), command.help);
  text += "\nOptions:\n";
  for (const Option &option : options())
    row(std::format("{} {}", option.name, option.value), option.help);
  text +=
      "\nA MODEL of - is read from the standard input. A MODEL may also be a saved workspace.\n";
  text += "\ncompile also takes the flags of Glow's model-compiler, such as -emit-bundle=DIR.\n";
  return text + "\nExit codes: 0 done; 1 a pass failed, blockers remain or a check fails; 2 bad "
                "usage or input.\n";
}

} // namespace stepwell
