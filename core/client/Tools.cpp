// The user's own opt programs.
#include "core/client/Tools.h"

#include "core/base/Note.h"
#include "core/base/Text.h"
#include "core/client/EngineClient.h"

#include <filesystem>
#include <format>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace stepwell {
namespace {

bool isFitName(std::string_view name) {
  return !name.starts_with('-') && name != "stepwell" && isToolEngine(name) &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) || letter == '-' || letter == '_' || letter == '.';
         });
}

fs::path located(const fs::path &program) {
  std::error_code ignored;
  const char *folders = std::getenv("PATH");
  if (folders && !program.has_parent_path() && !fs::exists(program, ignored))
    for (const std::string &folder : split(folders, ':'))
      if (access((folder / program).c_str(), X_OK) == 0)
        return fs::absolute(folder / program, ignored);
  return fs::absolute(program, ignored);
}

std::string buildOfProgram(const Tool &tool) {
  struct stat file{};
  if (stat(tool.path.c_str(), &file) != 0)
    return tool.text();
  // The time of the last change of any kind, which a copy that keeps its dates cannot set back.
  return std::format("{} {} {} {}.{}", tool.text(), file.st_ino, file.st_size, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

Result<proto::Catalogue> askForPasses(const Tool &tool, const Limits &limits,
                                      const Cancellation &cancel) {
  constexpr int patience = 30;
  STEPWELL_TRY(engine, EngineClient::start(tool, limits));
  Result<proto::Catalogue> answer = engine->catalogue(cancel.within(patience));
  if (answer || cancel.cancelled())
    return answer;
  return Error{std::format("The tool {} cannot be used. {}", tool.name,
                           answer.error().kind == Error::Kind::Cancelled
                               ? std::format("It did not answer --help within {} s.", patience)
                               : answer.error().message)};
}

} // namespace

Result<Tool> parseTool(const std::string &text) {
  const size_t equals = text.find('=');
  const bool named = equals < text.find('/');
  const fs::path program = named ? text.substr(equals + 1) : text;
  if (!program.has_filename())
    return Error{std::format("A tool is the path of a program like mlir-opt, not '{}'.", text)};
  Tool tool{named ? text.substr(0, equals) : program.filename().string(), located(program)};
  if (!isFitName(tool.name))
    return Error{std::format("A tool cannot be called '{}'. Give it a name of letters, digits and "
                             "dashes, as in my-opt={}.",
                             tool.name, program.string())};
  return tool;
}

Error toolIsMissing(const std::string &name) {
  return {.message = std::format("This needs the tool {}, which is not registered. Stepwell never "
                                 "starts a program because a file or a pipeline names it.",
                                 name),
          .remedies = {{"If you trust it, give it", Setting::Tool}}};
}

void ToolRegistry::add(const Tool &tool) {
  const std::scoped_lock lock(mutex);
  if (auto same = std::ranges::find(tools, tool.name, &Tool::name); same != tools.end())
    *same = tool;
  else
    tools.push_back(tool);
}

void ToolRegistry::remove(const std::string &name) {
  const std::scoped_lock lock(mutex);
  std::erase_if(tools, [&](const Tool &tool) { return tool.name == name; });
}

std::vector<Tool> ToolRegistry::all() const {
  const std::scoped_lock lock(mutex);
  return tools;
}

std::optional<Tool> ToolRegistry::find(std::string_view name) const {
  const std::scoped_lock lock(mutex);
  const auto tool = std::ranges::find(tools, name, &Tool::name);
  return tool == tools.end() ? std::nullopt : std::optional(*tool);
}

std::string ToolRegistry::buildOf(std::string_view engine) const {
  const std::optional<Tool> tool = find(engine);
  return tool ? buildOfProgram(*tool) : "";
}

std::string ToolRegistry::builds() const {
  std::string text;
  for (const Tool &tool : all())
    text += buildOfProgram(tool) + "\n";
  return text;
}

Result<proto::Catalogue> ToolRegistry::describe(const Tool &tool, const Limits &limits,
                                                const Cancellation &cancel) {
  const std::string build = buildOfProgram(tool);
  {
    const std::scoped_lock lock(mutex);
    if (auto known = answers.find(tool.name);
        known != answers.end() && known->second.first == build)
      return known->second.second;
  }
  Result<proto::Catalogue> answer = askForPasses(tool, limits, cancel);
  const std::scoped_lock lock(mutex);
  if (!cancel.cancelled())
    answers.insert_or_assign(tool.name, std::pair(build, answer));
  return answer;
}

} // namespace stepwell
