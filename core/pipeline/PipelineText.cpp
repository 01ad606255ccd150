// Reads a pipeline as people write and paste it.
#include "core/pipeline/PipelineText.h"

#include "core/base/Encoding.h"
#include "core/base/PlainText.h"
#include "core/base/Text.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>

namespace stepwell {
namespace {

constexpr size_t deepestNesting = 32;

/// The length of the text before the first of `stops` that is outside quotes and braces, or npos
/// if one of those is left open.
size_t spanUntil(std::string_view text, std::string_view stops) {
  int depth = 0;
  char quote = 0;
  size_t at = 0;
  for (; at < text.size(); ++at) {
    char letter = text[at];
    if (quote)
      quote = letter == quote ? '\0' : quote;
    else if (depth == 0 && stops.find(letter) != std::string_view::npos)
      break;
    else if (letter == '"' || letter == '\'')
      quote = letter;
    else if (letter == '{' || letter == '}')
      depth += letter == '{' ? 1 : -1;
  }
  return quote || depth > 0 ? std::string_view::npos : at;
}

/// Undoes what forums and word processors do to a command. To an opt tool, one dash is as good as
/// two.
std::string withPlainPunctuation(std::string text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 14> replacements{{
      {"“", "\""},
      {"”", "\""},
      {"„", "\""},
      {"‘", "'"},
      {"’", "'"},
      {"—", "-"},
      {"–", "-"},
      {"‑", "-"},
      {"‐", "-"},
      {"−", "-"},
      {"\xC2\xA0", " "},
      {"\xE2\x80\xAF", " "},
      {"\xE2\x80\x8B", ""},
      {byteOrderMark, ""},
  }};
  for (auto [from, to] : replacements)
    replaceAll(text, from, to);
  return text;
}

/// Without fences, prompts, comments, and the marks with which sh, PowerShell and cmd continue a
/// line.
std::string bareCommand(const std::string &pasted) {
  std::string text;
  for (std::string_view line : split(pasted, '\n')) {
    line = trimmed(line);
    if (isFence(line) || line.starts_with("# "))
      continue;
    line.remove_prefix(promptLength(line));
    while (line.size() > 1 && line.starts_with('`') && line.ends_with('`'))
      line = line.substr(1, line.size() - 2);
    const bool continued = line.ends_with('\\') || line.ends_with('`') || line.ends_with('^');
    text.append(line.substr(0, line.size() - (continued ? 1 : 0)))
        .push_back(continued ? ' ' : '\n');
  }
  return text;
}

Status parseSyntax(std::string_view text, Passes &passes) {
  auto wrong = [&](std::string_view cause) {
    return Error{std::format("The pipeline cannot be read: {}. It should look like "
                             "\"canonicalize,func.func(cse)\" or \"--canonicalize --cse\".",
                             cause)};
  };
  std::vector<std::string> open;
  while (!(text = trimmed(text)).empty()) {
    if (text.front() == ',' || text.front() == ')') {
      if (text.front() == ')' && open.empty())
        return wrong("a ')' closes nothing");
      if (text.front() == ')')
        open.pop_back();
      text.remove_prefix(1);
      continue;
    }
    PassSpec pass;
    pass.name = text.substr(0, text.find_first_of(",(){} \t\n"));
    if (pass.name.empty())
      return wrong(std::format("a name is missing before '{}'", text.front()));
    text = trimmed(text.substr(pass.name.size()));
    if (text.starts_with('(')) {
      if (open.size() == deepestNesting)
        return wrong("it is nested too deeply");
      // Functions were once part of the builtin dialect.
      open.push_back(pass.name == "func" || pass.name == "builtin.func" ? "func.func" : pass.name);
      text.remove_prefix(1);
      continue;
    }
    if (text.starts_with('{')) {
      size_t length = spanUntil(text.substr(1), "}");
      if (length >= text.size() - 1)
        return wrong(std::format("the options of {} have no closing '}}'", pass.name));
      pass.options = trimmed(text.substr(1, length));
      text.remove_prefix(length + 2);
    }
    bool anchored = !open.empty() && (open.front() == "builtin.module" || open.front() == "module");
    pass.nesting.assign(open.begin() + (anchored ? 1 : 0), open.end());
    passes.push_back(std::move(pass));
  }
  if (!open.empty())
    return wrong(std::format("{}( has no closing ')'", open.back()));
  return Done{};
}

/// Splits as a shell would, except that braces keep their content together.
Result<std::vector<std::string>> shellWords(std::string_view text) {
  std::vector<std::string> words;
  while (!(text = trimmed(text)).empty()) {
    size_t length = std::max<size_t>(1, spanUntil(text, " \t\n|;"));
    if (length == std::string_view::npos)
      return Error{std::format("The pipeline cannot be read: a quote or a brace is left open in {}",
                               text.substr(0, 60))};
    std::string &word = words.emplace_back();
    char quote = 0;
    int depth = 0;
    for (char letter : text.substr(0, length)) {
      if (quote ? letter == quote : letter == '"' || letter == '\'') {
        quote = quote ? '\0' : letter;
        // Between braces, quotes belong to the option's value.
        if (depth == 0)
          continue;
      }
      if (!quote && (letter == '{' || letter == '}'))
        depth += letter == '{' ? 1 : -1;
      word += letter;
    }
    text.remove_prefix(length);
  }
  return words;
}

/// Flags of tf-opt and mlir-opt that concern input, output and logging.
bool isToolFlag(std::string_view name) {
  // Passes, too, have names that start with "verify-".
  constexpr std::array<std::string_view, 13> prefixes{"mlir-",
                                                      "verify-diagnostics",
                                                      "verify-each",
                                                      "verify-roundtrip",
                                                      "allow-unregistered",
                                                      "split-input-file",
                                                      "emit-bytecode",
                                                      "dump-pass-pipeline",
                                                      "run-reproducer",
                                                      "no-implicit-module",
                                                      "print-ir-",
                                                      "pass-timing",
                                                      "pass-statistics"};
  return name == "debug" || name == "debug-only" ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

bool isProgram(std::string_view word, const std::vector<Tool> &tools) {
  word = word.substr(word.find_last_of("/:\\") + 1);
  if (word.ends_with(".exe"))
    word.remove_suffix(4);
  return word.ends_with("-opt") || word.ends_with("-translate") || word.starts_with("mlir-opt-") ||
         std::ranges::count(tools, word, &Tool::name) > 0;
}

/// The tool that a command calls, by its path or else by its name; empty if none.
std::string toolCalledBy(const std::string &word, const std::vector<Tool> &tools) {
  auto tool = std::ranges::find(tools, word, &Tool::path);
  if (tool == tools.end())
    tool = std::ranges::find(tools, word.substr(word.find_last_of("/:") + 1), &Tool::name);
  return tool == tools.end() ? "" : tool->name;
}

Status parseCommand(const std::vector<std::string> &words, const std::vector<Tool> &tools,
                    ParsedPipeline &parsed) {
  const bool callsProgram =
      std::ranges::any_of(words, [&](const std::string &word) { return isProgram(word, tools); });
  bool givesPasses = true;
  std::string tool;
  for (size_t i = 0; i < words.size(); ++i) {
    const size_t known = parsed.passes.size();
    const std::string &word = words[i];
    size_t nameStart = word.find_first_not_of('-');
    if (word == "|" || word == ";" || word == "&&") {
      givesPasses = i + 1 < words.size() && words[i + 1].starts_with('-');
    } else if (nameStart == 0) {
      if (isProgram(word, tools)) {
        givesPasses = !word.ends_with("-translate");
        tool = toolCalledBy(word, tools);
      } else if (!callsProgram && word != "$" && word.find_first_of("./<>") == std::string::npos) {
        // Without a program there is no file to name, so this is a pass without its dashes.
        STEPWELL_CHECK(parseSyntax(word, parsed.passes));
      }
    } else if (givesPasses && nameStart != std::string::npos) {
      size_t nameEnd = std::min(word.find_first_of("={"), word.size());
      std::string name = word.substr(nameStart, nameEnd - nameStart);
      bool valued = nameEnd < word.size();
      std::string value = valued ? word.substr(nameEnd + (word[nameEnd] == '=' ? 1 : 0)) : "";
      if (name == "o" || name == "pass-pipeline" || name == "p") {
        if (!valued && ++i < words.size())
          value = words[i];
        if (name != "o")
          STEPWELL_CHECK(parseSyntax(value, parsed.passes));
      } else if (isToolFlag(name)) {
        parsed.ignored.push_back(word);
      } else {
        STEPWELL_CHECK(parseSyntax(name + (value.starts_with('{') ? value : "{" + value + "}"),
                                   parsed.passes));
      }
    }
    for (PassSpec &pass : std::span(parsed.passes).subspan(known))
      if (!tool.empty() && toolNamedBy(pass.name).empty())
        pass.name += "@" + tool;
  }
  return Done{};
}

} // namespace

Result<ParsedPipeline> parsePipeline(std::string_view typed, const std::vector<Tool> &tools) {
  const std::string text = bareCommand(withPlainPunctuation(recoded(std::string(typed))));
  STEPWELL_TRY(words, shellWords(text));
  ParsedPipeline parsed;
  // A pass, too, can have a name like a program's, so flags are what tells a command.
  if (std::ranges::any_of(words, [](const std::string &word) { return word.starts_with('-'); }))
    STEPWELL_CHECK(parseCommand(words, tools, parsed));
  else
    STEPWELL_CHECK(parseSyntax(words.size() == 1 ? words.front() : text, parsed.passes));
  return parsed;
}

std::vector<std::pair<std::string, std::string>> splitOptions(std::string_view options) {
  std::vector<std::pair<std::string, std::string>> pairs;
  while (!(options = trimmed(options)).empty()) {
    std::string_view option = options.substr(0, spanUntil(options, " \t\n"));
    size_t equals = std::min(option.find('='), option.size());
    pairs.emplace_back(option.substr(0, equals),
                       option.substr(std::min(equals + 1, option.size())));
    options.remove_prefix(option.size());
  }
  return pairs;
}

std::string optionOf(const PassSpec &pass, std::string_view name) {
  for (const auto &[option, value] : splitOptions(pass.options))
    if (option == name)
      return value;
  return "";
}

} // namespace stepwell
