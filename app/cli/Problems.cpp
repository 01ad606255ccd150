// The part of a report that says what stands in the way, why, and what would help.
#include "app/cli/Problems.h"

#include "app/cli/Output.h"
#include "core/base/Printable.h"
#include "core/base/Text.h"
#include "core/explain/fixes/Fixes.h"

#include <format>
#include <ostream>

namespace stepwell {
namespace {

void record(const Cause &cause, proto::RunReport &report) {
  proto::CauseReport &row = *report.add_causes();
  row.set_kind(cause.kind);
  row.set_title(cause.title);
  row.set_explanation(worded({cause.explanation, cause.remedies}));
  row.mutable_details()->Add(cause.details.begin(), cause.details.end());
  row.set_message(cause.message);
  for (const Blocker &blocker : cause.blockers) {
    row.add_ops(blocker.op);
    proto::BlockerReport &held = *report.add_blockers();
    held.set_op(blocker.op);
    held.set_count(blocker.ops.size());
    held.set_kind(cause.kind);
    held.set_cause(cause.title + ". " + row.explanation());
    held.mutable_origins()->Add(blocker.origins.begin(), blocker.origins.end());
  }
}

void print(std::ostream &stream, const Cause &cause) {
  stream << "\nCause: " << printable(cause.title) << '\n';
  for (const Blocker &blocker : cause.blockers)
    stream << std::format("  {:>5} x {}{}{}\n", blocker.ops.size(), printable(blocker.op),
                          blocker.origins.empty() ? "" : "  at ", listed(blocker.origins, 2));
  stream << paragraph(worded({cause.explanation, cause.remedies}), 2);
  for (const std::string &detail : cause.details)
    stream << paragraph(detail, 2);
  if (!cause.message.empty())
    stream << paragraph("The pass said: " + cause.message, 2);
}

void print(std::ostream &stream, const proto::FixReport &fix, const Arguments &arguments) {
  stream << "\nFix, tested: " << printable(fix.title()) << '\n' << paragraph(fix.description(), 2);
  if (!fix.caveat().empty())
    stream << paragraph("This changes the meaning. " + fix.caveat(), 2);
  if (!fix.converter_settings().empty())
    stream << "  In Python:\n" << codeBlock(fix.converter_settings(), 4);
  if (fix.args().empty()) {
    stream << paragraph("No command line can hold the pipeline's edit of the IR. Apply the fix in "
                        "the window.",
                        2)
           << std::flush;
    return;
  }
  stream << "  stepwell run";
  for (const std::string &path : arguments.operand.paths())
    stream << ' ' << shellQuoted(path);
  for (const std::string &argument : fix.args())
    stream << ' ' << shellQuoted(argument);
  stream << '\n' << std::flush;
}

} // namespace

Status reportProblems(Workspace &workspace, const Outcome &outcome, const Arguments &arguments,
                      proto::RunReport &report, std::ostream *progress) {
  STEPWELL_TRY(diagnosis, explain(workspace, outcome));
  for (const Cause &cause : diagnosis.causes) {
    record(cause, report);
    if (progress)
      print(*progress, cause);
  }
  if (progress)
    progress->flush();

  auto offer = [&](const Fix &fix) {
    proto::FixReport &row = *report.add_fixes();
    row.set_title(fix.title);
    row.set_description(fix.description);
    row.set_caveat(worded({fix.caveat, fix.remedies}));
    row.set_converter_settings(fix.settings);
    for (const std::string &argument :
         argumentsFor(workspace, fix.pipeline, fix.target ? fix.target : outcome.target))
      row.add_args(argument);
    if (progress)
      print(*progress, row, arguments);
  };
  const double seconds =
      arguments.fixSeconds.value_or(arguments.findRoute ? usualRouteSeconds : usualFixSeconds);
  if (arguments.findRoute) {
    STEPWELL_TRY(route, findRoute(workspace, outcome, seconds));
    if (route)
      offer(*route);
  } else if (seconds > 0) {
    STEPWELL_CHECK(findFixes(workspace, outcome, diagnosis, seconds, {}, offer));
  }
  if (progress && seconds > 0 && report.fixes().empty() && !outcome.last()->isDumped())
    *progress << "\nNo fix passed its trial. --find-route searches the whole catalogue, and "
                 "--fix-time gives it longer.\n";
  return Done{};
}

} // namespace stepwell
