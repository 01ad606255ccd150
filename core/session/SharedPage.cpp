// A run as one web page: what happened, why, what helps, and each step's diff.
#include "core/session/SharedPage.h"

#include "core/analysis/diff/DiffRows.h"
#include "core/base/Printable.h"
#include "core/explain/Warnings.h"
#include "core/explain/fixes/Fixes.h"
#include "core/export/reproducer/Texts.h"
#include "core/ir/ShortLine.h"
#include "core/protocol/Running.h"
#include "core/session/PageText.h"
#include "core/session/StepFacts.h"

#include <QString>

#include <filesystem>
#include <format>
#include <span>

namespace stepwell {
namespace {

/// For the IR of all steps together.
constexpr size_t listingBytes = 4'000'000;

constexpr const char *head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root{color-scheme:light dark}
body{font:15px/1.45 system-ui,sans-serif;max-width:72rem;margin:2rem auto;padding:0 1rem}
h1{font-size:1.5rem;overflow-wrap:anywhere}h2{font-size:1.2rem;margin-top:2rem}
h3{font-size:1rem;margin:1.2rem 0 .3rem}p,ul{margin:.4rem 0}
pre,.ir{font:13px/1.4 ui-monospace,monospace;white-space:pre-wrap;overflow-wrap:anywhere;
margin:.4rem 0;border:1px solid #8884;border-radius:5px}
pre{padding:.5rem .7rem;max-height:14rem;overflow:auto}
.ir>*{display:block;text-decoration:none;padding:0 .5rem 0 7ch;text-indent:-6ch}
ins{background:#2a42}del{background:#e442}.ir>i,small,.quiet{color:#777;font-style:normal}
.ir>.stuck{box-shadow:inset 4px 0 #d90}.ir>.blamed{box-shadow:inset 4px 0 #d33}
b.stuck{color:#b70}b.blamed,.ir>strong{color:#d33}
summary,.step{padding:.15rem 0;margin:0}summary{cursor:pointer}.step{margin-left:1.05rem}
</style>
)";

std::string escaped(std::string_view text) {
  return QString::fromStdString(printable(withoutPaths(text), "\n")).toHtmlEscaped().toStdString();
}

/// An element whose content is plain text; nothing if that is empty.
std::string element(std::string_view tag, std::string_view text) {
  return text.empty() ? "" : std::format("<{0}>{1}</{0}>\n", tag, escaped(text));
}

std::string titleOf(const Step &step) {
  return step.kind == StepKind::Handoff ? "Handoff to the engine " + step.engine
         : step.kind == StepKind::Edit  ? "Edited IR"
                                        : step.pass.name;
}

std::string verdictOn(const Outcome &outcome) {
  const Step &last = *outcome.last();
  if (!last.succeeded())
    return titleOf(last) + (last.status == StepStatus::Crashed ? " crashes" : " fails");
  if (!outcome.target)
    return "No pass fails";
  return std::format("The pipeline {} the target {}",
                     outcome.reached() ? "reaches" : "stops short of", outcome.target->name());
}

std::string causesPart(const Diagnosis &diagnosis) {
  std::string html;
  if (diagnosis.error)
    html +=
        element("pre", withoutWeights(diagnosis.error->message)) +
        element("p", diagnosis.error->place.empty() ? "" : "At " + diagnosis.error->place + ".");
  html += "<h2>Causes</h2>\n";
  for (const Cause &cause : diagnosis.causes) {
    html +=
        element("h3", cause.title) + element("small", describe(cause.confidence)) +
        element("p", cause.later ? "This is not why the pass failed, but it will stop a later one."
                                 : "") +
        element("p", cause.explanation) + element("pre", cause.script) +
        element("pre", cause.python) + "<ul>";
    constexpr size_t mostKinds = 20;
    for (const Blocker &blocker :
         std::span(cause.blockers).first(std::min(mostKinds, cause.blockers.size())))
      html += element(
          "li", std::format("{} × {}{}", blocker.ops.size(), blocker.op,
                            blocker.origins.empty() ? "" : ", from " + listed(blocker.origins, 3)));
    if (cause.blockers.size() > mostKinds)
      html += element("li", counted(cause.blockers.size() - mostKinds, "more kind") + " of op");
    for (const std::string &detail : cause.details)
      html += element("li", withoutWeights(detail));
    html += "</ul>\n";
  }
  return html;
}

std::string rowOf(const StepFacts &facts, const DiffRow &row) {
  constexpr size_t longestLine = 900;
  using enum DiffRow::Kind;
  if (row.kind == Folded)
    return element("i", "··· " + counted(row.count, "unchanged line"));
  const bool old = row.kind == Removed && facts.previous;
  const std::string whole =
      withoutWeights(old ? facts.previous->line(row.before) : facts.listing.line(row.after));
  const bool changed = row.kind != Same && row.before != noIndex && row.after != noIndex;
  const ShortLine line(whole, !changed || whole.size() > longestLine);
  const uint32_t op = old ? noIndex : facts.markedOps[row.after];
  const OpMark mark = op == noIndex ? OpMark::None : facts.marks[op];
  std::string html = std::format("<{0}{1}>{2} {3}{4}</{0}>",
                                 old                 ? "del"
                                 : row.kind == Added ? "ins"
                                                     : "span",
                                 mark == OpMark::Blamed  ? " class=blamed"
                                 : mark == OpMark::Stuck ? " class=stuck"
                                                         : "",
                                 old                 ? '-'
                                 : row.kind == Added ? '+'
                                                     : ' ',
                                 escaped(leading(line.text(), longestLine)),
                                 line.text().size() > longestLine ? " ..." : "");
  if (const auto said = facts.marked.messages.find(op); said != facts.marked.messages.end())
    html += element("strong", "error: " + withoutWeights(said->second));
  return html;
}

std::string listingOf(const StepFacts &facts, const std::vector<DiffRow> &rows, size_t bytes) {
  std::string html;
  size_t shown = 0;
  for (; shown < rows.size() && html.size() < bytes; ++shown)
    html += rowOf(facts, rows[shown]);
  if (shown < rows.size())
    html += element("i", std::format("··· {} left out, to keep the page small",
                                     counted(rows.size() - shown, "more line")));
  // Its white space counts, and each element is a line already.
  std::erase(html, '\n');
  return "<div class=ir>" + html + "</div>\n";
}

std::string marksPart(const StepFacts &facts) {
  constexpr size_t bytes = 40'000;
  std::vector<DiffRow> rows;
  // The blamed lines come first, since a long list is cut.
  for (const auto *lines : {&facts.markedLines.blamed, &facts.markedLines.stuck})
    for (const uint32_t line : *lines)
      if ((rows.empty() || rows.back().after != line) &&
          (lines == &facts.markedLines.blamed ||
           !std::ranges::binary_search(facts.markedLines.blamed, line)))
        rows.push_back({.after = line});
  if (rows.empty())
    return {};
  std::vector<std::string> counts;
  for (const auto &[word, ops] :
       {std::pair("blamed", &facts.marked.ops.blamed), std::pair("stuck", &facts.marked.ops.stuck)})
    if (!ops->empty())
      counts.push_back(std::format("<b class={0}>{1} {0}</b>", word, ops->size()));
  return std::format("<h2>Marked ops</h2><details{}><summary>{}</summary>{}</details>\n",
                     rows.size() <= 12 ? " open" : "", join(counts, ", "),
                     listingOf(facts, rows, bytes));
}

std::string stepsPart(const Outcome &outcome, const StuckOpsPtr &stuck) {
  std::vector<PipelineStep> steps{{outcome.root, 0}};
  steps.insert(steps.end(), outcome.steps.begin(), outcome.steps.end());
  auto hasListing = [&](const PipelineStep &done) {
    // LLVM IR spells its constants in other ways than those that the page can hide.
    return (done.step == outcome.root || done.step->status == StepStatus::Changed) &&
           done.step->pass.name != translationPass;
  };
  auto listings = static_cast<size_t>(std::ranges::count_if(steps, hasListing));
  std::string html = "<h2>Steps</h2>\n", stage;
  for (const PipelineStep &done : steps) {
    const Step &step = *done.step;
    const bool first = done.step == outcome.root;
    if (!first && std::exchange(stage, outcome.pipeline[done.entry].stage) != stage)
      html += element("h3", stage);
    const size_t marks = stuck ? stuck->at(step).size() : 0;
    const std::string line = std::format(
        "{}. {} <small>{}</small>{}", &done - steps.data(),
        escaped(first ? "Input" : titleOf(step)),
        escaped(std::format("{} {}", first ? "" : withoutWeights(step.pass.options),
                            step.status == StepStatus::Changed || first
                                ? counted(printedSummary(step).op_count() - 1, "op")
                                : std::string(toText(step.status)))),
        marks > 0 && hasListing(done) ? std::format(" <b class=stuck>{} stuck</b>", marks) : "");
    if (!hasListing(done)) {
      html += std::format("<p class=\"step {}\">{}</p>\n", step.succeeded() ? "quiet" : "", line);
      continue;
    }
    StepFacts facts(done.step, outcome.target, {.stuck = stuck});
    if (first)
      facts.previous.reset();
    const size_t room = (listingBytes - std::min(html.size(), listingBytes)) / listings--;
    const std::vector<DiffRow> rows = facts.previous ? changeRows(facts, 2) : listingRows(facts);
    html += std::format("<details><summary>{}</summary>{}</details>\n", line,
                        listingOf(facts, rows, room));
  }
  return html;
}

class PageWriter {
public:
  PageWriter(Workspace &workspace, Outcome outcome, Cancellation cancel)
      : workspace(workspace), outcome(std::move(outcome)), cancel(std::move(cancel)) {
    for (const std::string &path : workspace.model()->source.paths()) {
      const std::filesystem::path whole = (std::filesystem::absolute(path) / "").lexically_normal();
      model.push_back(whole.parent_path().filename());
    }
  }

  Result<std::string> write() {
    STEPWELL_TRY(catalogue, workspace.catalogue(cancel));
    const std::string title = join(model, " and ") + ": " + verdictOn(outcome);
    std::string html = head + element("title", title) + "</head><body>\n" + element("h1", title);
    for (const Note &warning : runWarnings(outcome))
      html += element("p", warning.text);
    StuckOpsPtr stuck;
    if (!outcome.reached()) {
      STEPWELL_TRY(diagnosis, explain(workspace, outcome, cancel));
      STEPWELL_TRY(search, findFixes(workspace, outcome, diagnosis, usualFixSeconds, cancel));
      stuck = std::make_shared<StuckOps>(
          StuckOps(outcome.last(), outcome.target, &diagnosis).tracedBack());
      html += causesPart(diagnosis) + fixesPart(search) +
              marksPart(StepFacts(outcome.last(), outcome.target, {.stuck = stuck}));
    }
    return html + commandPart(*catalogue) + stepsPart(outcome, stuck) + "<h2>Versions</h2>\n" +
           element("p", join(versionsOf(*catalogue), "; ")) +
           element("small", "Three dots stand for weights, for numbers that may be weights, and "
                            "for long attributes. Paths are cut to the file's name.") +
           "</body></html>\n";
  }

private:
  /// Empty unless the pipeline starts at the model's own file.
  std::string command(const Pipeline &pipeline, const proto::Target *target) const {
    return outcome.root == workspace.model()->root ? commandFor(workspace, model, pipeline, target)
                                                   : "";
  }

  std::string fixesPart(const FixSearch &search) const {
    std::string html = "<h2>Fixes</h2>\n";
    for (const Fix &fix : search.fixes) {
      html += element("h3", fix.title) + element("p", fix.description) +
              element("p", fix.caveat.empty() ? "" : "This changes the model. " + fix.caveat) +
              "<ul>";
      for (const Check &check : fix.checked)
        html += element("li", check.detail);
      html += "</ul>" + element("pre", fix.settings) + element("pre", fix.script) +
              element("pre", command(fix.pipeline, fix.target ? fix.target : outcome.target));
    }
    if (search.fixes.empty())
      html += element("p", search.timedOut ? "The search for a fix ran out of time."
                                           : "None of the fixes that were tried works.");
    return html;
  }

  std::string commandPart(const PassCatalogue &catalogue) const {
    std::string html =
        "<h2>Command</h2>\n" + element("pre", command(outcome.pipeline, outcome.target));
    // Stock tools take neither an edit nor the steps of a dump, so they start behind those.
    const auto last = std::ranges::find_if(
        outcome.steps.rbegin(), outcome.steps.rend(),
        [&](const PipelineStep &done) { return !outcome.pipeline[done.entry].pass(); });
    const StepPtr from = last == outcome.steps.rend() ? outcome.root : last->step;
    const std::vector<PipelineStep> steps(last.base(), outcome.steps.end());
    if (steps.empty() || from->engine == xlaEngine)
      return html;
    return html +
           element("p", std::format("Tool by tool, with the IR of step {} in input.mlir:",
                                    outcome.steps.size() - steps.size())) +
           element("pre", commandLines(replayOf({from, {}}, steps, catalogue), "input.mlir"));
  }

  Workspace &workspace;
  Outcome outcome;
  Cancellation cancel;
  /// The names of its files.
  std::vector<std::string> model;
};

} // namespace

Result<Notes> shareScenario(Workspace &workspace, const Scenario &scenario,
                            const ReproducerOptions &options, const std::string &path,
                            OutputFiles &outputs, const Cancellation &cancel) {
  if (options.kind != ReproducerKind::Page)
    return exportReproducer(workspace, scenario, options, path, outputs, cancel);
  STEPWELL_CHECK(workspace.fetchSnapshots(scenario.from, cancel));
  STEPWELL_TRY(steps, workspace.run(scenario.from, scenario.pipeline, cancel));
  STEPWELL_TRY(html, PageWriter(workspace,
                                {scenario.from, scenario.pipeline, steps, scenario.target}, cancel)
                         .write());
  STEPWELL_CHECK(outputs.addContent(path, html));
  return Notes();
}

} // namespace stepwell
