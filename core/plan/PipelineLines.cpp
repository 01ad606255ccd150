// A pipeline as text to edit: a pass a line, under the headings of its stages.
#include "core/plan/PipelineLines.h"

#include "core/base/Text.h"
#include "core/pipeline/PipelineText.h"
#include "core/pipeline/Presets.h"

#include <format>

namespace stepwell {
namespace {

/// A line, with those that continue it.
struct Statement {
  std::string text;
  size_t line = 0;
  bool enabled = true;
};

std::vector<Statement> statementsOf(std::string_view text, const std::vector<std::string> &known) {
  std::vector<Statement> statements;
  bool open = false;
  size_t number = 0;
  for (const std::string &whole : split(text, '\n')) {
    ++number;
    std::string_view line = trimmed(whole);
    if (line.empty() || line.starts_with('#'))
      continue;
    if (!open) {
      const bool off = line.starts_with("//");
      line = trimmed(line.substr(off ? 2 : 0));
      statements.push_back({.line = number, .enabled = !off});
    }
    std::string &statement = statements.back().text;
    statement += (open ? "\n" : "") + std::string(line);
    // The name of a dump's step may be any text.
    open = std::ranges::count(known, statement) == 0 &&
           (line.ends_with('\\') || line.ends_with('|') || !parsePipeline(statement));
  }
  return statements;
}

std::vector<std::string> entryTexts(const Pipeline &pipeline) {
  std::vector<std::string> texts;
  size_t edits = 0;
  for (const Entry &entry : pipeline)
    texts.push_back(entry.edit() ? std::format("edit{{{}}}", ++edits) : toText(entry));
  return texts;
}

} // namespace

std::vector<std::string> headingsOf(const Pipeline &pipeline) {
  std::vector<std::string> headings(pipeline.size());
  std::string current;
  for (auto pass = pipeline.begin(); pass != pipeline.end(); ++pass) {
    std::string stage = pass->stage;
    if (stage.empty() && !current.empty()) {
      const auto next =
          std::find_if(pass, pipeline.end(), [](const Entry &p) { return !p.stage.empty(); });
      stage = next != pipeline.end() && next->stage == current ? current : "Your passes";
    }
    if (std::exchange(current, stage) != stage)
      headings[pass - pipeline.begin()] = stage;
  }
  return headings;
}

std::string toLines(const Pipeline &pipeline) {
  const std::vector<std::string> headings = headingsOf(pipeline);
  const std::vector<std::string> texts = entryTexts(pipeline);
  std::string lines;
  for (size_t entry = 0; entry < pipeline.size(); ++entry) {
    if (!headings[entry].empty())
      lines += (entry == 0 ? "# " : "\n# ") + join(split(headings[entry], '\n'), " ") + '\n';
    lines += (pipeline[entry].enabled ? "" : "// ") + texts[entry] + '\n';
  }
  return lines;
}

Result<Plan> planLines(Workspace &workspace, std::string_view text, const Pipeline &before,
                       const Cancellation &cancel) {
  const std::vector<std::string> known = entryTexts(before);
  Plan plan;
  // Where in `before` the last line was found. Of equal passes, the next from there is meant.
  auto place = known.begin();
  for (const Statement &statement : statementsOf(text, known)) {
    const size_t first = plan.pipeline.size();
    auto same = std::find(place, known.end(), statement.text);
    const bool inPlace = same != known.end() && same - place <= 2;
    same = same != known.end() ? same : std::ranges::find(known, statement.text);
    if (same != known.end()) {
      Entry &pass = plan.pipeline.emplace_back(before[same - known.begin()]);
      // Out of its place, a pass that presets repeat says nothing of where we are.
      if (inPlace || std::ranges::count(known, statement.text) == 1)
        place = same + 1;
      else
        pass.stage = pass.why = "";
    } else {
      const Result<Plan> read = planText(workspace, statement.text, cancel);
      if (!read)
        return prefixed(std::format("Line {}: ", statement.line), read.error());
      plan.pipeline.insert(plan.pipeline.end(), read->pipeline.begin(), read->pipeline.end());
      plan.notes.insert(plan.notes.end(), read->notes.begin(), read->notes.end());
      const auto old = before.begin() + (place - known.begin());
      if (read->pipeline.size() == 1 && old != before.end() &&
          old->name() == plan.pipeline.back().name()) {
        plan.pipeline.back().stage = old->stage;
        plan.pipeline.back().why = old->why;
        ++place;
      }
    }
    for (size_t entry = first; entry < plan.pipeline.size(); ++entry)
      plan.pipeline[entry].enabled = statement.enabled;
  }
  plan.target = impliedTarget(plan.pipeline);
  return plan;
}

} // namespace stepwell
