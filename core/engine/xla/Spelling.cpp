// Rewrites HLO text of other ages, and pasted pieces of it, into what XLA's parser takes.
#include "core/engine/xla/Spelling.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <format>
#include <map>
#include <vector>

namespace stepwell::hlo {
namespace {

using Lines = std::vector<std::string>;

constexpr std::string_view quoted = R"re("(?:[^"\\]|\\.)*")re";

struct Rule {
  RE2 pattern;
  const char *replacement;
};

/// Spellings from before 2020.
void renewOldSpellings(std::string &line) {
  static const Rule rules[]{
      {R"(^(\s*HloModule\s+[\w.\-]+):\s*$)", R"(\1)"},
      {R"( equal-to(\([^)]*\)))", R"( compare\1, direction=EQ)"},
      {R"( not-equal-to(\([^)]*\)))", R"( compare\1, direction=NE)"},
      {R"( less-than(\([^)]*\)))", R"( compare\1, direction=LT)"},
      {R"( less-than-or-equal-to(\([^)]*\)))", R"( compare\1, direction=LE)"},
      {R"( greater-than(\([^)]*\)))", R"( compare\1, direction=GT)"},
      {R"( greater-than-or-equal-to(\([^)]*\)))", R"( compare\1, direction=GE)"},
      {R"( cross-replica-sum\()", " all-reduce("},
      {R"( constant\(\w+\[[\d,]*\](?:\{[\d,]*\})? +\{)", " constant({"},
  };
  for (const Rule &rule : rules)
    RE2::Replace(&line, rule.pattern, rule.replacement);
}

/// Since 2025, source lines stand in numbered tables behind the header. Takes these out, and
/// returns the innermost line of each stack frame as metadata.
std::map<int, std::string> takeStackFrames(Lines &lines) {
  static const RE2 heading(R"(\s*(FileNames|FunctionNames|FileLocations|StackFrames)\s*)");
  static const RE2 entry(R"(\s*(\d+) (.*?)\s*)");
  std::map<std::string, std::map<int, std::string>> tables;
  std::string table;
  for (std::string &line : lines) {
    int id = 0;
    if (std::string value; !table.empty() && RE2::FullMatch(line, entry, &id, &value))
      tables[table][id] = value;
    else if (table.clear(); !RE2::FullMatch(line, heading, &table))
      continue;
    line.clear();
  }
  static const RE2 place(R"(file_location_id=(\d+))"),
      position(R"(file_name_id=(\d+).*? line=(\d+))");
  std::map<int, std::string> frames;
  for (const auto &[id, frame] : tables["StackFrames"])
    if (int location = 0, file = 0, number = 0;
        RE2::PartialMatch(frame, place, &location) &&
        RE2::PartialMatch(tables["FileLocations"][location], position, &file, &number) &&
        tables["FileNames"].contains(file))
      frames[id] = std::format("source_file={} source_line={}", tables["FileNames"][file], number);
  return frames;
}

/// Keeps the fields of an instruction's metadata that every release of XLA knows.
void plainMetadata(std::string &line, const std::map<int, std::string> &frames) {
  static const RE2 metadata(
      std::format(R"(, metadata=\{{((?:{}|\{{[^}}]*\}}|[^"{{}}])*)\}})", quoted));
  static const RE2 field(std::format(R"([\s,]*((\w+)=({}|\{{[^}}]*\}}|[^\s,]+)))", quoted));
  std::string_view fields;
  if (!RE2::PartialMatch(line, metadata, &fields))
    return;
  std::vector<std::string_view> kept;
  std::string_view rest = fields, whole, key, value;
  while (RE2::Consume(&rest, field, &whole, &key, &value))
    if (key == "op_type" || key == "op_name" || key == "source_file" || key == "source_line")
      kept.push_back(whole);
    else if (const auto frame = frames.find(std::atoi(std::string(value).c_str()));
             key == "stack_frame_id" && frame != frames.end() &&
             fields.find("source_file=") == std::string_view::npos)
      kept.emplace_back(frame->second);
  line.replace(fields.data() - line.data(), fields.size(), absl::StrJoin(kept, " "));
}

const RE2 &instruction() {
  static const RE2 pattern(R"(^\s*(?:ROOT\s+)?%?([\w.\-]+)\s*=\s)");
  return pattern;
}

/// Stand-ins for the computations that a piece calls and does not hold.
std::string missingComputations(const Lines &lines, Respelled &result) {
  static const RE2 header(R"(^\s*(?:ENTRY\s+)?%?([\w.\-]+)[^=]*\{\s*$)");
  static const RE2 call(R"(, (?:to_apply|calls|condition|body|select|scatter|true_computation|)"
                        R"(false_computation|branch_computations|called_computations)=)"
                        R"((\{[%\w.\-, ]+\}|%?[\w.\-]+))");
  static const RE2 name(R"(([\w.\-]+))"), comment(R"(/\*.*?\*/)");
  std::set<std::string> defined;
  std::string text;
  for (std::string line : lines) {
    RE2::GlobalReplace(&line, comment, "");
    if (std::string found; RE2::PartialMatch(line, header, &found))
      defined.insert(found);
  }
  for (std::string_view rest : lines)
    for (std::string_view list; RE2::FindAndConsume(&rest, call, &list);)
      for (std::string callee; RE2::FindAndConsume(&list, name, &callee);)
        if (defined.insert(callee).second) {
          result.missing.insert(callee);
          text += std::format("%{0} {{ %{0}.missing = pred[] constant(false) }} ", callee);
        }
  return text;
}

/// Parameters for the values that loose instructions use and do not make. Only an operand that is
/// written with its shape can get one.
std::string missingOperands(const Lines &lines) {
  static const RE2 operand(R"([(,] ?(?:/\*.*?\*/)?(\w+\[[^\]]*\](?:\{[^}]*\})?) %([\w.\-]+))");
  std::set<std::string> defined;
  size_t parameters = 0;
  for (const std::string &line : lines)
    if (std::string name; RE2::PartialMatch(line, instruction(), &name)) {
      defined.insert(name);
      parameters += line.find(" parameter(") != std::string::npos ? 1 : 0;
    }
  std::string text;
  for (std::string_view rest : lines)
    for (std::string shape, name; RE2::FindAndConsume(&rest, operand, &shape, &name);)
      if (defined.insert(name).second)
        text += std::format("%{} = {} parameter({}) ", name, shape, parameters++);
  return text;
}

/// XLA's parser does not say for which constants it has made numbers up. They may share a line with
/// other instructions, or span several.
std::set<std::string, std::less<>> elidedConstants(std::string_view text) {
  static const std::string comment = R"(/\*[^*]*\*/|//[^\n]*\n)";
  // No other = stands between an instruction's name and the end of its literal.
  static const RE2 elided(std::format(
      R"(([\w.\-]+)\s*=(?:[^="/]|<=|{0})*?\bconstant\s*\((?:[^="/]|{0})*?\.\.\.)", comment));
  std::set<std::string, std::less<>> names;
  for (std::string name; RE2::FindAndConsume(&text, elided, &name);)
    names.insert(name);
  return names;
}

} // namespace

Respelled respell(std::string_view text) {
  Lines lines = absl::StrSplit(text, '\n');
  const std::map<int, std::string> frames = takeStackFrames(lines);
  Respelled result;
  for (std::string &line : lines) {
    renewOldSpellings(line);
    plainMetadata(line, frames);
  }
  const auto first = std::ranges::find_if(lines, [](std::string_view line) {
    line = absl::StripAsciiWhitespace(line);
    return !line.empty() && !line.starts_with("//");
  });
  result.fragment = first != lines.end() && first->find("HloModule") == std::string::npos;
  if (result.fragment) {
    const bool loose = RE2::PartialMatch(*first, instruction());
    *first = "HloModule fragment " + missingComputations(lines, result) +
             (loose ? "ENTRY %fragment { " + missingOperands(lines) : "") + *first;
    if (loose)
      lines.emplace_back("}");
  }
  result.text = absl::StrJoin(lines, "\n");
  result.elided = elidedConstants(result.text);
  return result;
}

} // namespace stepwell::hlo
