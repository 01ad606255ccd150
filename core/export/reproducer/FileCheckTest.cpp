// The RUN and CHECK lines of a lit test.
#include "core/base/Text.h"
#include "core/export/reproducer/Texts.h"

#include <format>
#include <map>

namespace stepwell {
namespace {

/// The text as a pattern: two of `[` or `{` in a row would open a variable or a regex.
std::string literal(std::string_view text) {
  std::string pattern;
  for (size_t at = 0; at < text.size();) {
    const size_t run = std::min(text.find_first_not_of("[{", at), text.size()) - at;
    if (run < 2) {
      pattern += text[at++];
      continue;
    }
    pattern += "{{";
    for (char bracket : text.substr(at, run))
      pattern += std::format("[{}]", bracket);
    pattern += "}}";
    at += run;
  }
  return pattern;
}

/// Turns printed lines into patterns that follow the data flow, whatever the values are called.
class Patterns {
public:
  std::string of(std::string_view line) {
    const size_t depth = line.find_first_not_of(' ');
    // A block's label stands further left than the values that it can see.
    if (line[depth] != '^')
      std::erase_if(variables, [&](const auto &entry) { return entry.second.depth > depth; });
    const size_t firstOfLine = count;
    const size_t results = line[depth] == '%' ? line.find(" = ") : 0;
    std::string pattern;
    for (size_t at = 0; at < line.size();) {
      const size_t value = line.find('%', at), handle = line.find("dense_resource<w_", at);
      const size_t next = std::min({value, handle, line.size()});
      pattern += literal(line.substr(at, next - at));
      at = next;
      if (next == handle) {
        pattern += "dense<{{.*}}>";
        at = std::min(line.find('>', at), line.size()) + 1;
      } else if (next == value) {
        at = std::min(line.find_first_not_of(nameLetters, at + 1), line.size());
        // A name that is no result is an argument of the region that the line opens.
        const bool inner = value >= results;
        pattern +=
            variable(line.substr(value + 1, at - value - 1), depth + (inner ? 1 : 0), firstOfLine);
      }
    }
    return pattern;
  }

private:
  static constexpr std::string_view nameLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
  struct Variable {
    size_t number, depth;
  };

  std::string variable(std::string_view name, size_t depth, size_t firstOfLine) {
    if (name.empty())
      return "%";
    auto [entry, isNew] = variables.try_emplace(std::string(name), Variable{count, depth});
    if (isNew)
      return std::format("%[[V{}:[-_a-zA-Z0-9]+]]", count++);
    // FileCheck can refer back only nine times within a line.
    return entry->second.number >= firstOfLine ? "%{{[-_a-zA-Z0-9]+}}"
                                               : std::format("%[[V{}]]", entry->second.number);
  }

  std::map<std::string, Variable> variables;
  size_t count = 0;
};

std::string moduleChecks(const proto::Snapshot &snapshot) {
  Patterns patterns;
  std::string checks;
  for (const std::string &line : split(snapshot.text(), '\n'))
    if (!trimmed(line).empty())
      checks += (checks.empty() ? "// CHECK:      " : "// CHECK-NEXT: ") + patterns.of(line) + "\n";
  return checks;
}

std::string failureCheck(const Step &step, const ToolCall &call) {
  if (call.tool == "stepwell")
    return std::format("// CHECK: \"status\": \"{}\"\n", toText(step.status));
  constexpr size_t longest = 160;
  std::string message = firstError(step);
  // A name in the message can hold a carriage return, which would end the comment.
  message.erase(std::ranges::find_if(message, [](unsigned char letter) { return letter < ' '; }),
                message.end());
  return step.status == StepStatus::Crashed || message.empty()
             ? ""
             : "// CHECK: error: " + literal(leading(message, longest)) + "\n";
}

} // namespace

Result<std::string> testHeader(Replay replay, const PassCatalogue &catalogue) {
  const Step &last = *replay.last;
  if (last.succeeded() && replay.calls.back().tool == "stepwell")
    replay.calls.push_back(stockCall(last, catalogue));
  const ToolCall &final = replay.calls.back();
  const std::string checks =
      last.succeeded() ? moduleChecks(*last.snapshot) : failureCheck(last, final);

  std::string text, from = "%s";
  for (ToolCall &call : replay.calls) {
    for (PassSpec &pass : call.passes) {
      if (std::ranges::any_of(pass.options, [](unsigned char letter) { return letter < ' '; }))
        return Error{std::format("The options of {} hold a line break, which a RUN line cannot. "
                                 "Export an MLIR reproducer instead.",
                                 pass.name)};
      // Otherwise lit would substitute paths, quotes and all, into the quoted word.
      replaceAll(pass.options, "%", "%%");
    }
    std::string command = call.tool + " " + call.arguments(from);
    if (&call != &final) {
      from = std::format("%t.{}.mlir", &call - replay.calls.data());
      command += " -o " + from;
    } else if (last.succeeded()) {
      command += " --mlir-print-local-scope | FileCheck %s";
    } else if (call.tool == "stepwell") {
      command = "not " + command + " --json | FileCheck %s";
    } else {
      command = (last.status == StepStatus::Crashed ? "not --crash " : "not ") + command +
                (checks.empty() ? "" : " 2>&1 | FileCheck %s");
    }
    text += "// RUN: " + command + "\n";
  }
  // lit stops reading here, so no name in the module can pose as a command.
  return text + "// END.\n\n" + checks + "\n";
}

} // namespace stepwell
