// Asks the user's program what it has, and reads its answers.
#include "core/engine/upstream/tool/Questions.h"

#include "core/engine/common/Printing.h"
#include "core/engine/upstream/tool/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <format>

using llvm::StringRef;

namespace stepwell {
namespace {

std::string typeNamed(StringRef placeholder) {
  return llvm::StringSwitch<const char *>(placeholder.trim("=<>[]"))
      .Case("", "bool")
      .Cases("int", "uint", "long", "ulong", "int")
      .Case("number", "float")
      .Default("string");
}

/// Under "Passes:" and "Pass Pipelines:", LLVM indents a pass by 6 and each of its options by 8.
/// An option's values follow as `=value`.
void readPasses(StringRef help, proto::Catalogue &catalogue) {
  constexpr size_t passIndent = 6, optionIndent = 8;
  StringRef section;
  proto::PassInfo *pass = nullptr;
  proto::PassOption *option = nullptr;
  for (StringRef line : llvm::split(help, '\n')) {
    const size_t indent = line.find_first_not_of(' ');
    auto [word, rest] = line.trim().split(' ');
    const std::string description = rest.ltrim().substr(1).trim().str();
    if (line.trim() == "Passes:" || line.trim() == "Pass Pipelines:") {
      section = line.trim();
    } else if (word.starts_with("-") && indent < passIndent && indent > 0) {
      section = "";
    } else if (section.empty()) {
      continue;
    } else if (word.starts_with("-") && indent == passIndent) {
      pass = catalogue.add_passes();
      option = nullptr;
      pass->set_name(word.ltrim('-').str());
      pass->set_description(description);
      pass->set_pipeline(section != "Passes:");
    } else if (word.starts_with("-") && indent <= optionIndent + 1 && pass) {
      const size_t value = word.find_first_of("=[");
      option = pass->add_options();
      option->set_name(word.substr(0, value).ltrim('-').str());
      option->set_type(typeNamed(word.substr(value)));
      option->set_description(description);
    } else if (word.starts_with("=") && option) {
      option->set_type("choice");
      option->add_choices(word.drop_front().str());
    }
  }
}

/// Has the program set the passes up for the modules within an empty module. As there are none, no
/// pass runs, whatever its options say.
Result<ProgramOutput> setUpOnly(const Program &program, const std::string &passes,
                                std::vector<std::string> flags = {}) {
  flags.push_back(std::format("--pass-pipeline=builtin.module(builtin.module({}))", passes));
  return program.run(std::move(flags), "module {}\n");
}

/// A dumped pipeline on one line, without the options that have no value and cannot be read back.
std::string tidied(StringRef dump) {
  std::string flat, text;
  for (StringRef line : llvm::split(dump, '\n'))
    flat += line.trim();
  for (size_t at = 0; at < flat.size(); ++at) {
    const StringRef rest = StringRef(flat).substr(at);
    if (rest.starts_with("= ") || rest.starts_with("=}"))
      text.resize(text.find_last_of("{ ") + 1);
    else
      text += flat[at];
  }
  return text;
}

} // namespace

Result<proto::Catalogue> askForCatalogue(const Program &program) {
  proto::Catalogue catalogue;
  STEPWELL_TRY(help, program.run({"--help"}));
  readPasses(validUtf8(help.out), catalogue);
  if (catalogue.passes().empty())
    return Error{std::format(
        "{} lists no passes under --help, as a program like mlir-opt does.{}", program.path,
        help.log.empty() ? "" : " It said: " + firstErrorIn(help.log).message)};

  STEPWELL_TRY(shown, program.run({"--show-dialects"}));
  const std::string dialects = validUtf8(shown.out);
  llvm::SmallVector<StringRef> names;
  llvm::SplitString(StringRef(dialects).split("Dialects:").second, names, ", \n");
  for (StringRef name : names)
    catalogue.add_dialects(name.str());

  STEPWELL_TRY(version, program.run({"--version"}));
  const StringRef number = StringRef(version.out).split("LLVM version ").second.split('\n').first;
  catalogue.set_version(
      validUtf8(program.name + (number.empty() ? "" : " (LLVM " + number.trim().str() + ")")));
  return catalogue;
}

std::string anchorWanted(std::string_view log) {
  if (!StringRef(log).contains("on a PassManager intended to run on 'builtin.module'"))
    return "";
  // A pass on an interface names no op, and `any` gives it all that have the interface.
  const StringRef op = StringRef(log).split("restricted to '").second.split('\'').first;
  return op.empty() ? "any" : op.str();
}

Result<std::string> askForNesting(const Program &program, const std::string &pass) {
  STEPWELL_TRY(answer, setUpOnly(program, pass));
  if (answer.exitCode == 0)
    return pass;
  const bool nested = pass.find('(') < pass.find('{');
  if (const std::string anchor = anchorWanted(answer.log); !anchor.empty() && !nested)
    return askForNesting(program, std::format("{}({})", anchor, pass));
  return firstErrorIn(answer.log);
}

Result<std::string> askForExpansion(const Program &program, const std::string &pipeline) {
  STEPWELL_TRY(nested, askForNesting(program, pipeline));
  STEPWELL_TRY(dumped, setUpOnly(program, nested, {"--dump-pass-pipeline"}));
  const std::string dump = tidied(dumped.log);
  const StringRef passes =
      StringRef(dump).split("builtin.module(builtin.module(").second.rsplit("))").first;
  if (dumped.exitCode != 0 || passes.empty())
    return nested;
  STEPWELL_TRY(reread, setUpOnly(program, passes.str()));
  return reread.exitCode == 0 ? passes.str() : nested;
}

} // namespace stepwell
